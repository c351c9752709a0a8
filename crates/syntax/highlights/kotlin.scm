[(line_comment) (block_comment) (shebang)] @comment
[(string_literal) (multiline_string_literal) (character_literal)] @string
(interpolation) @embedded
(escape_sequence) @escape
[(number_literal) (float_literal)] @number
(annotation) @attribute
(label) @label
(user_type (identifier) @type)
(class_declaration name: (_) @type)
(object_declaration name: (_) @type)
(function_declaration name: (_) @function)
(call_expression . (identifier) @function)
(call_expression . (navigation_expression (identifier) @function .))
((identifier) @constant (#any-of? @constant "true" "false" "null"))
((identifier) @keyword (#any-of? @keyword "break" "continue"))
[
  (class_modifier) (function_modifier) (inheritance_modifier) (member_modifier) (parameter_modifier)
  (platform_modifier) (property_modifier) (reification_modifier) (visibility_modifier)
  "as" "by" "catch" "class" "companion" "constructor" "do" "else" "finally" "for" "fun" "if" "import"
  "in" "init" "interface" "is" "object" "package" "return" "super" "this" "throw" "try" "typealias"
  "val" "var" "when" "where" "while"
] @keyword
