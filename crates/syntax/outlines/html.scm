(element
  (start_tag
    (tag_name) @detail
    (attribute (attribute_name) @_id (quoted_attribute_value (attribute_value) @name)))
  (#eq? @_id "id")) @rule
