//! Spending caps.

use model::{ChatId, Error, ErrorCode, Result};

use crate::Host;

pub(crate) fn check_amount(dollars: f64) -> Result<()> {
    if dollars.is_finite() && dollars >= 0.0 {
        return Ok(());
    }
    Err(Error::invalid(format!("{dollars} is not an amount of money."))
        .hint("Give the cap in US dollars, such as 2.50."))
}

impl Host {
    pub(crate) async fn check_caps(&self, chat: &ChatId) -> Result<()> {
        let chat = self.chat(chat).await?;
        match chat.max_cost {
            Some(cap) if chat.digest.cost >= cap => Err(Error::new(
                ErrorCode::CapReached,
                format!("This chat has cost ${:.2}, and its cap is ${cap:.2}.", chat.digest.cost),
            )
            .hint("Raise the cap to go on.")),
            _ => Ok(()),
        }
    }
}
