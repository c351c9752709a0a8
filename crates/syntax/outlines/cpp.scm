(class_specifier name: (_) @name body: (_)) @type
(alias_declaration name: (_) @name) @type
(namespace_definition name: (_) @name) @module
(field_declaration declarator: (function_declarator) @declarator) @function
