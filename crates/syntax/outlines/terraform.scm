(block (identifier) . (string_lit) @detail . (string_lit) @name) @type
(block (identifier) @detail . (string_lit) @name . (block_start)) @type
(config_file (body (block (identifier) @name . (block_start)) @module))
