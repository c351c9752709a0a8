; The grammar has one kind of node for strings and numbers.
((literal) @number (#match? @number "^[-+]?[0-9.]+$"))
