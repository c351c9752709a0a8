//! Runs other vendors' agents over the Agent Client Protocol.
