//! The three JSON shapes, each used as `#[apply(shape!)]`, so that every type is spelt alike.

/// A struct with camelCase fields.
#[macro_export]
macro_rules! record {
    ($item:item) => {
        #[derive(
            Clone,
            Debug,
            PartialEq,
            serde::Serialize,
            serde::Deserialize,
            ts_rs::TS,
            schemars::JsonSchema,
        )]
        #[serde(rename_all = "camelCase")]
        $item
    };
}

/// An enum whose variants are objects told apart by `kind`.
#[macro_export]
macro_rules! tagged {
    ($item:item) => {
        #[derive(
            Clone,
            Debug,
            PartialEq,
            serde::Serialize,
            serde::Deserialize,
            ts_rs::TS,
            schemars::JsonSchema,
        )]
        #[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
        $item
    };
}

/// An enum whose variants are bare strings.
#[macro_export]
macro_rules! word {
    ($item:item) => {
        #[derive(
            Clone,
            Copy,
            Debug,
            PartialEq,
            Eq,
            Hash,
            serde::Serialize,
            serde::Deserialize,
            ts_rs::TS,
            schemars::JsonSchema,
        )]
        #[serde(rename_all = "camelCase")]
        $item
    };
}
