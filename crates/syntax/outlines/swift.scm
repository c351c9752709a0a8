(function_declaration name: (simple_identifier) @name) @function
(protocol_function_declaration name: (simple_identifier) @name) @method
(init_declaration "init" @name) @method
(class_declaration name: (type_identifier) @name) @type
(class_declaration name: (user_type) @name) @implementation
(protocol_declaration name: (_) @name) @type
(typealias_declaration . (type_identifier) @name) @type
(source_file (property_declaration name: (pattern) @name) @constant)
