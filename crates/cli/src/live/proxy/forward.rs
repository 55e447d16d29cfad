//! Passes a request to the upstream and its reply back, both as streams.

use anyhow::{Result, ensure};
use http_body_util::Either;
use hyper::header::{self, HeaderMap, HeaderName};
use hyper::http::request::Parts;
use hyper::{Request, StatusCode, Version};
use retry_storm_analysis::audit::Ending;

use super::exchange::Reply;
use super::replies;
use super::upload::Upload;
use crate::live::address::Address;
use crate::live::http::{self, Client};

pub(super) struct Upstream {
    address: Address,
    client: Client<Upload>,
}

impl Upstream {
    pub fn new(address: Address) -> Result<Self> {
        Ok(Self { client: http::client(&address)?, address })
    }

    pub async fn forward(&self, head: Parts, upload: Upload) -> (Ending, Reply) {
        match self.send(head, upload).await {
            Ok(reply) => (Ending::Forwarded, reply),
            Err(error) => {
                let message = format!("The proxy got no reply from its upstream: {}", error.root_cause());
                (Ending::UpstreamFailed, replies::error(StatusCode::BAD_GATEWAY, &message))
            }
        }
    }

    async fn send(&self, mut head: Parts, upload: Upload) -> Result<Reply> {
        let client_version = head.version;
        (head.uri, head.version) = (self.address.join(&head.uri)?, Version::HTTP_11);
        drop_hop_headers(&mut head.headers)?;
        // The client names the upstream's host, and the proxy has dealt with `Expect` itself.
        head.headers.remove(header::HOST);
        head.headers.remove(header::EXPECT);
        let mut reply = self.client.request(Request::from_parts(head, upload)).await?;
        let codings = drop_hop_headers(reply.headers_mut())?;
        if codings.is_empty() {
            // hyper chooses the framing that the client's HTTP version allows.
            reply.headers_mut().remove(header::TRANSFER_ENCODING);
        } else {
            ensure!(
                client_version == Version::HTTP_11,
                "an HTTP/1.0 client cannot receive the reply's transfer coding"
            );
        }
        *reply.version_mut() = Version::HTTP_11;
        Ok(reply.map(Either::Right))
    }
}

/// Removes the headers that describe one connection (RFC 9110, 7.6.1), and restates `Transfer-Encoding` for the next.
///
/// hyper decodes only a final `chunked`. Any other transfer coding is still applied to the body, so it must stay
/// declared (RFC 9112, 6.1). Returns those codings.
fn drop_hop_headers(headers: &mut HeaderMap) -> Result<Vec<String>> {
    let has_transfer_encoding = headers.contains_key(header::TRANSFER_ENCODING);
    let mut codings = parse_list(headers, header::TRANSFER_ENCODING);
    codings.pop_if(|coding| coding == "chunked");
    ensure!(!codings.iter().any(|coding| coding == "chunked"), "`chunked` is not the final transfer coding");

    let usual = ["connection", "keep-alive", "proxy-connection", "proxy-authorization", "te", "upgrade"];
    for name in parse_list(headers, header::CONNECTION).iter().map(String::as_str).chain(usual) {
        headers.remove(name);
    }
    if has_transfer_encoding {
        let value = codings.iter().map(String::as_str).chain(["chunked"]).collect::<Vec<_>>().join(", ");
        headers.insert(header::TRANSFER_ENCODING, value.parse()?);
    }
    Ok(codings)
}

/// The lowercase elements of a comma-separated header, over all its lines.
fn parse_list(headers: &HeaderMap, name: HeaderName) -> Vec<String> {
    let elements =
        headers.get_all(name).iter().flat_map(|value| value.as_bytes().split(|byte| *byte == b','));
    let elements = elements.map(|element| String::from_utf8_lossy(element).trim().to_ascii_lowercase());
    elements.filter(|element| !element.is_empty()).collect()
}
