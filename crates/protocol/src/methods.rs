//! The macro behind the method table.

use model::{apply, record};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Ties a method's name to its types, so that a Rust client cannot mix them up.
pub trait Method {
    const NAME: &'static str;
    type Params: Serialize + Send + Sync;
    type Result: DeserializeOwned;
}

/// No parameters, or no result.
#[apply(record!)]
pub struct Nothing {}

/// Yields `Request`, one handler trait a family, `Handler`, a marker in `call` for each method,
/// and the list that code generation walks.
macro_rules! methods {
    ($($family:ident {$(
        $(#[doc = $doc:literal])+
        $name:literal => $handler:ident($params:ty) -> $result:ty;
    )*})*) => {
        #[allow(non_camel_case_types, reason = "a variant is named after its handler")]
        pub enum Request {
            $($($handler($params),)*)*
        }

        $(
            #[async_trait::async_trait]
            pub trait $family {$(
                $(#[doc = $doc])+
                async fn $handler(&self, params: $params) -> model::Result<$result>;
            )*}
        )*

        /// Answers every method; a missing one fails the build.
        pub trait Handler: $($family +)* Sync {}
        impl<T: $($family +)* Sync> Handler for T {}

        impl Request {
            pub fn parse(method: &str, params: &str) -> model::Result<Self> {
                match method {
                    $($($name => $crate::parsing::params(method, params).map(Self::$handler),)*)*
                    _ => Err($crate::parsing::unknown_method(method, &[$($($name,)*)*])),
                }
            }

            pub async fn dispatch(
                self,
                to: &dyn Handler,
            ) -> model::Result<Box<serde_json::value::RawValue>> {
                match self {$($(
                    Self::$handler(params) => {
                        serde_json::value::to_raw_value(&to.$handler(params).await?)
                    }
                )*)*}
                .map_err(model::Error::internal)
            }
        }

        /// One marker a method, for typed calls.
        #[allow(non_camel_case_types, reason = "a marker is named after its handler")]
        pub mod call {
            use super::*;
            $($(
                pub struct $handler;
                impl $crate::Method for $handler {
                    const NAME: &'static str = $name;
                    type Params = $params;
                    type Result = $result;
                }
            )*)*
        }

        pub(crate) fn describe(to: &mut $crate::codegen::Description) {
            $($(to.method::<$params, $result>(stringify!($family), $name, concat!($($doc),+));)*)*
        }
    };
}

pub(crate) use methods;
