(comment) @comment
[(string_lit) (quoted_template) (heredoc_template)] @string
[(template_interpolation) (template_directive)] @embedded
(numeric_lit) @number
[(bool_lit) (null_lit)] @constant
(block . (identifier) @keyword)
(attribute . (identifier) @property)
(get_attr (identifier) @property)
(function_call (identifier) @function)
["for" "endfor" "in" "if" "else" "endif"] @keyword
