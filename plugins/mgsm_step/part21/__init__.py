"""ISO 10303-21, the text form of STEP: bytes in, frames of records out. It knows no schema."""
