//! What a device needs in order to connect: an address and a token, as a link and as a QR code.

use model::{Error, Result};
use qrcode::QrCode;
use qrcode::render::{svg, unicode::Dense1x2};
use url::Url;

use crate::DEFAULT_PORT;

#[derive(serde::Serialize)]
pub struct Invitation {
    pub url: String,
    pub token: String,
    /// The link to open. The token is its fragment, which a browser sends to no server.
    pub link: String,
}

impl Invitation {
    pub fn fresh(url: &str) -> Self {
        let token = uuid::Uuid::new_v4().simple().to_string();
        Self { url: url.to_owned(), link: format!("{url}/#token={token}"), token }
    }

    pub fn qr_svg(&self) -> Result<String> {
        Ok(self.qr()?.render::<svg::Color>().build())
    }

    /// The QR code for a terminal. It sets its own colours, since not every camera reads light on
    /// dark.
    pub fn qr_text(&self) -> Result<String> {
        let code = self.qr()?.render::<Dense1x2>().build();
        Ok(code.lines().map(|line| format!("\x1b[30;107m{line}\x1b[0m\n")).collect())
    }

    fn qr(&self) -> Result<QrCode> {
        QrCode::new(&self.link).map_err(Error::internal)
    }
}

/// Takes an address as people write it, and gives its scheme, host and port. A bare name means
/// plain HTTP on the default port.
pub fn origin_of(address: &str) -> Result<String> {
    let address = address.trim_start_matches('\u{feff}').trim();
    let written = match address.split_once("://") {
        Some(("ws", rest)) => format!("http://{rest}"),
        Some(("wss", rest)) => format!("https://{rest}"),
        Some(_) => address.to_owned(),
        None if address.parse::<std::net::Ipv6Addr>().is_ok() => {
            format!("http://[{address}]:{DEFAULT_PORT}")
        }
        None => {
            let place = address.split(['/', '#']).next().unwrap_or_default();
            let has_port = place.rsplit(']').next().is_some_and(|end| end.contains(':'));
            if has_port {
                format!("http://{place}")
            } else {
                format!("http://{place}:{DEFAULT_PORT}")
            }
        }
    };
    let url = Url::parse(&written).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    // The address is not quoted, since a token may have been pasted with it.
    url.map(|url| url.origin().ascii_serialization()).ok_or_else(|| {
        Error::invalid("That is not the address of a host.")
            .hint(format!("Write it like 127.0.0.1:{DEFAULT_PORT} or https://desk.example.com."))
    })
}

#[cfg(test)]
mod tests {
    use super::origin_of;

    #[test]
    fn an_address_is_taken_as_people_write_it() {
        for (written, origin) in [
            (" Desk\r\n", "http://desk:24680"),
            ("desk:80", "http://desk"),
            ("127.0.0.1:9000/#token=abc", "http://127.0.0.1:9000"),
            ("::1", "http://[::1]:24680"),
            ("[::1]", "http://[::1]:24680"),
            ("wss://desk.example.com/ws", "https://desk.example.com"),
            ("HTTPS://me:secret@desk.example.com/?a=b", "https://desk.example.com"),
        ] {
            assert_eq!(origin_of(written).unwrap(), origin);
        }
        for wrong in ["", "my desk", "desk:port", "file:///etc", "ssh://desk"] {
            assert!(origin_of(wrong).is_err(), "{wrong}");
        }
    }
}
