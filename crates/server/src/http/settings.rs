use std::net::IpAddr;
use std::num::{NonZeroU16, NonZeroU32};

use axum::http::{HeaderMap, Uri};
use ipnet::IpNet;

#[derive(clap::Args)]
pub struct Settings {
    /// The address at which browsers reach this server, such as https://prints.example.com
    #[arg(long, value_name = "URL", value_parser = parse_origin, env = "HOVERPRINT_PUBLIC_URL")]
    pub public_url: Option<String>,
    /// A site whose pages may capture for this server; repeat it for several
    #[arg(long = "allow-origin", value_name = "URL", value_parser = parse_origin)]
    #[arg(value_delimiter = ',', env = "HOVERPRINT_ALLOW_ORIGIN")]
    pub allowed_origins: Vec<String>,
    /// An address or network whose X-Forwarded-For is believed; repeat it for several
    #[arg(long = "trusted-proxy", value_name = "IP[/BITS]", value_parser = parse_network)]
    #[arg(value_delimiter = ',', env = "HOVERPRINT_TRUSTED_PROXY")]
    pub trusted_proxies: Vec<IpNet>,
    /// Requests a second from one key
    #[arg(long, value_name = "N", default_value = "5000", env = "HOVERPRINT_KEY_RATE")]
    pub key_rate: NonZeroU32,
    /// Requests a second from one address, other than with a key
    #[arg(long, value_name = "N", default_value = "50", env = "HOVERPRINT_BROWSER_RATE")]
    pub browser_rate: NonZeroU32,
    /// Requests that may wait or run before more are refused
    #[arg(long, value_name = "N", default_value = "256", env = "HOVERPRINT_QUEUE_LENGTH")]
    pub queue_length: NonZeroU16,
}

/// Spells an origin as browsers send it: lower case, with no slash and no default port.
fn parse_origin(text: &str) -> Result<String, &'static str> {
    let rule = "expected a scheme and a host with no path, such as https://portal.example.com";
    let uri: Uri = text.trim().to_lowercase().parse().map_err(|_| rule)?;
    let host = uri.host().filter(|host| uri.path() == "/" && !host.contains(['*', ';', '\'']));
    match (uri.scheme_str(), host, uri.port_u16()) {
        (Some("https"), Some(host), None | Some(443)) => Ok(format!("https://{host}")),
        (Some("http"), Some(host), None | Some(80)) => Ok(format!("http://{host}")),
        (Some(scheme @ ("http" | "https")), Some(host), Some(port)) => {
            Ok(format!("{scheme}://{host}:{port}"))
        }
        _ => Err(rule),
    }
}

fn parse_network(text: &str) -> Result<IpNet, &'static str> {
    let network = text.trim().parse().or_else(|_| text.trim().parse::<IpAddr>().map(IpNet::from));
    network.map_err(|_| "expected an address or a network, such as 10.0.0.0/8")
}

impl Settings {
    /// The last address in the chain that is not a trusted proxy; any before it may be made up.
    /// One IPv6 customer holds a whole /64.
    pub(super) fn client(&self, peer: IpAddr, headers: &HeaderMap) -> IpAddr {
        let lines =
            headers.get_all("x-forwarded-for").iter().map(|line| line.to_str().unwrap_or(""));
        let mut hops = lines.flat_map(|line| line.split(',')).rev();
        let mut client = peer.to_canonical();
        while self.trusted_proxies.iter().any(|network| network.contains(&client))
            && let Some(Ok(hop)) = hops.next().map(|hop| hop.trim().parse::<IpAddr>())
        {
            client = hop.to_canonical();
        }
        IpNet::new_assert(client, if client.is_ipv4() { 32 } else { 64 }).network()
    }
}
