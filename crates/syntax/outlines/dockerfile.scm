(from_instruction as: (_) @name) @module
(from_instruction (image_spec) @name !as) @module
