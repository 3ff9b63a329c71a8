"""URIs. The results are strings, as in Pellet; a bound result may be an xsd:anyURI too."""

from collections.abc import Callable

import polars as pl

from mgsm.namespaces import SWRLB
from mgsm.rules.builtins.built_in import ALL, NONE, BuiltIn, Mode, solver
from mgsm.rules.builtins.strings import concatenate

# RFC 3986, appendix B, with each part keeping its punctuation.
_PARTS = r"(?s)^([^:/?#]+:|)(//[^/?#]*|)([^?#]*)(\?[^#]*|)(.*)$"
_FIRST_DOT_SEGMENT = r"/\.(?:/|$)|(?:^|/[^/]*)/\.\.(?:/|$)"


def _marked(mark: str, part: pl.Series) -> pl.Series:
    return (mark + part).zip_with(part != "", part)


def _assemble(*parts: pl.Series) -> pl.Series:
    scheme, host, port, path, query, fragment = parts
    return concatenate(
        (scheme + ":").zip_with(scheme != "", scheme),
        _marked("//", host),
        _marked(":", port),
        path.zip_with((host == "") | path.str.starts_with("/"), _marked("/", path)),
        _marked("?", query),
        _marked("#", fragment),
    )


def _resolve(reference: pl.Series, base: pl.Series) -> pl.Series:
    """RFC 3986, section 5.2: the base gives the parts before the first that the reference has."""
    scheme, host, path, query, fragment = reference.str.extract_groups(_PARTS).struct.unnest()
    base_scheme, base_host, base_path, base_query, _ = base.str.extract_groups(
        _PARTS
    ).struct.unnest()
    own_host = (scheme != "") | (host != "")
    own_path = own_host | (path != "")
    root = base_path.replace("", "/").zip_with(base_host != "", base_path)
    merged = path.zip_with(
        own_host | path.str.starts_with("/"), root.str.replace("[^/]*$", "") + path
    )
    while merged.str.contains(_FIRST_DOT_SEGMENT).any():
        merged = merged.str.replace(_FIRST_DOT_SEGMENT, "/")
    return concatenate(
        scheme.zip_with(scheme != "", base_scheme),
        host.zip_with(own_host, base_host),
        merged.zip_with(own_path, base_path),
        query.zip_with(own_path | (query != ""), base_query),
        fragment,
    )


def _uri(name: str, compute: Callable[..., pl.Series], count: int) -> BuiltIn:
    test = solver(lambda uri, *parts: uri == compute(*parts), ["string", ...], "boolean")
    modes = [Mode(test, ALL, NONE), Mode(solver(compute, ["string", ...], "string"))]
    return BuiltIn(SWRLB[name], range(count, count + 1), modes)


BUILT_INS = [_uri("anyURI", _assemble, 7), _uri("resolveURI", _resolve, 3)]
