(method name: (_) @name) @function
(singleton_method object: (_) @detail name: (_) @name) @method
(class name: (_) @name) @type
(module name: (_) @name) @module
(assignment left: (constant) @name) @constant
