//! Speaks the Model Context Protocol.
