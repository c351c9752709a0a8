//! The desktop's switch for what `serve` offers. Only devices are admitted.

use std::net::{IpAddr, Ipv4Addr};
use std::path::PathBuf;

use host::Home;
use model::{Error, Result};
use serde::{Deserialize, Serialize};
use tokio_util::task::AbortOnDropHandle;

use crate::{Admission, DEFAULT_PORT, Device, Devices, Invitation, Web, stored};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct AccessSettings {
    on: bool,
    /// The address to listen on, or None for loopback.
    address: Option<IpAddr>,
    port: u16,
}

#[derive(Serialize)]
pub struct AccessStatus {
    settings: AccessSettings,
    /// Where it is listening, or None if it is not.
    url: Option<String>,
    /// Why it is not listening, though it is on.
    problem: Option<Error>,
    networks: Vec<Network>,
    devices: Vec<Device>,
}

/// An address of this computer that others can reach.
#[derive(Serialize)]
struct Network {
    name: String,
    address: Ipv4Addr,
    tailscale: bool,
}

pub struct Access {
    home: Home,
    settings: AccessSettings,
    /// The listener or its failure, or None while access is off.
    listening: Option<Result<Listening>>,
}

struct Listening {
    url: String,
    serving: AbortOnDropHandle<Result<()>>,
}

impl Access {
    /// Restores remote access as it was left. If that is off, this only looks for a file.
    pub async fn resume(home: Home) -> Self {
        let off = AccessSettings { on: false, address: None, port: DEFAULT_PORT };
        let settings = stored::read(&file(&home)).unwrap_or(off);
        let mut access = Self { home, settings, listening: None };
        access.apply().await;
        access
    }

    pub async fn set(&mut self, settings: AccessSettings) -> Result<()> {
        self.settings = settings;
        // First, so that it goes off even where nothing can be written.
        self.apply().await;
        stored::write(&file(&self.home), &settings)
    }

    pub fn status(&self) -> Result<AccessStatus> {
        Ok(AccessStatus {
            settings: self.settings,
            url: self.url().map(str::to_owned),
            problem: self.listening.as_ref().and_then(|it| it.as_ref().err().cloned()),
            networks: networks(),
            devices: self.devices().list()?,
        })
    }

    pub fn invite(&self, name: &str) -> Result<Invitation> {
        let off = || Error::invalid("Remote access is off.").hint("Switch it on first.");
        let invitation = Invitation::fresh(self.url().ok_or_else(off)?);
        self.devices().add(name, &invitation.token)?;
        Ok(invitation)
    }

    pub fn devices(&self) -> Devices {
        Devices::of(&self.home)
    }

    fn url(&self) -> Option<&str> {
        Some(&self.listening.as_ref()?.as_ref().ok()?.url)
    }

    async fn apply(&mut self) {
        if let Some(Ok(Listening { serving, .. })) = self.listening.take() {
            // The port is free only once the task has gone.
            serving.abort();
            serving.await.ok();
        }
        if self.settings.on {
            self.listening = Some(self.listen().await);
        }
    }

    async fn listen(&self) -> Result<Listening> {
        let AccessSettings { address, port, .. } = self.settings;
        let host = address.map_or_else(|| "localhost".to_owned(), |address| address.to_string());
        let web = Web::bind(&host, port).await;
        let web = web.map_err(|why| why.hint("Choose another network or port."))?;
        let admission = Admission { home: self.home.clone(), token: None, names: Vec::new() };
        let url = web.url();
        Ok(Listening { url, serving: AbortOnDropHandle::new(tokio::spawn(web.serve(admission))) })
    }
}

fn file(home: &Home) -> PathBuf {
    home.path().join("access.json")
}

/// This computer's reachable addresses, Tailscale's first.
fn networks() -> Vec<Network> {
    let reachable = |interface: if_addrs::Interface| match interface.ip() {
        IpAddr::V4(address) if !address.is_loopback() && !address.is_link_local() => {
            let tailscale = is_tailscale(&interface.name, address);
            Some(Network { name: interface.name, address, tailscale })
        }
        _ => None,
    };
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
    let mut all: Vec<_> = interfaces.into_iter().filter_map(reachable).collect();
    all.sort_by_key(|network| !network.tailscale);
    all
}

/// Whether an interface is Tailscale's. Carriers hand out 100.64.0.0/10 too, so the address alone
/// does not tell. macOS calls every tunnel `utun`.
fn is_tailscale(interface: &str, address: Ipv4Addr) -> bool {
    let interface = interface.to_lowercase();
    matches!(address.octets(), [100, 64..128, ..])
        && (interface.starts_with("tailscale") || interface.starts_with("utun"))
}

pub(crate) fn best_network() -> Option<IpAddr> {
    networks().first().map(|network| network.address.into())
}
