"""Missing links, ranked by uncertain rules.

`sampling` proposes paths, `counting` follows them, `questions` hides known links to practise on,
`weights` fits what each path is worth, `model` joins the four, and `suggesting` names the results.
"""
