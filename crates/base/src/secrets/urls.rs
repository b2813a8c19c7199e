//! Passwords before a host, and webhooks whose path is the secret. A query's parameters are names like any other.

use super::names::Kind;
use super::text::{REACH, head, line_before, offset, run};
use super::values::{Place, Value};
use super::{Scan, shapes};

/// The end of a host, and the start of a path after which the rest is secret.
const WEBHOOKS: [(&str, &str); 12] = [
    ("hooks.slack.com", "/services/"),
    ("hooks.slack.com", "/workflows/"),
    ("hooks.slack.com", "/triggers/"),
    ("discord.com", "/api/webhooks/"),
    ("discordapp.com", "/api/webhooks/"),
    ("webhook.office.com", "/webhookb2/"),
    ("outlook.office.com", "/webhook/"),
    ("hooks.zapier.com", "/hooks/catch/"),
    ("open.feishu.cn", "/open-apis/bot/v2/hook/"),
    ("open.larksuite.com", "/open-apis/bot/v2/hook/"),
    ("qyapi.weixin.qq.com", "/cgi-bin/webhook/send?key="),
    ("api.telegram.org", "/bot"),
];

/// At a colon, which may be that of `://`.
pub(super) fn find(scan: &mut Scan<'_>, colon: usize) {
    let Some(rest) = scan.text[colon..].strip_prefix("://") else { return };
    let url = run(head(rest, REACH), |c| c.is_ascii_graphic() && !"\"'`<>\\".contains(c) || matches!(c, 'À'..='ÿ'));
    user_info(scan, url);
    let (host, path) = url.split_at(url.find('/').unwrap_or(url.len()));
    let secret = WEBHOOKS.iter().find_map(|(end, start)| path.strip_prefix(start).filter(|_| host.ends_with(end)));
    let secret = secret.map(|secret| run(secret, |c| c.is_ascii_alphanumeric() || "/_-@:".contains(c)));
    if let Some(secret) = secret.filter(|secret| shapes::is_random(secret, 12) && !secret.contains("XXXX")) {
        let start = offset(scan.text, secret);
        scan.hide(start..start + secret.len());
    }
}

fn user_info(scan: &mut Scan<'_>, url: &str) {
    // People leave `@`, `/` and `#` in a password unescaped.
    let Some(first) = url.find('@') else { return };
    let host_end = first + run(&url[first..], |c| !"/?,".contains(c)).len();
    let info = &url[..url[..host_end].rfind('@').unwrap_or(first)];
    let (user, password) = info.split_once(':').unwrap_or((info, ""));
    let after_port = password.trim_start_matches(|c: char| c.is_ascii_digit());
    if user.contains(['/', '?', '[']) || after_port.len() < password.len() && after_port.starts_with(['/', '?', '#']) {
        return;
    }
    if password.is_empty() || password == "x-oauth-basic" {
        take(scan, user, Kind::Key);
    } else {
        take(scan, password, Kind::Password);
    }
}

/// At the `@` of Go's `user:password@tcp(host)` or of `jdbc:oracle:thin:user/password@host`.
pub(super) fn find_before_socket(scan: &mut Scan<'_>, at: usize) {
    let login = line_before(scan.text, at).rsplit([' ', '"', '\'', '`']).next().unwrap_or_default();
    let password = match ["@tcp(", "@unix("].iter().any(|socket| scan.text[at..].starts_with(socket)) {
        true => login.split_once(':'),
        false => login.split_once("oracle:thin:").and_then(|(_, login)| login.split_once('/')),
    };
    if let Some((_, password)) = password.filter(|(_, password)| !password.starts_with("//")) {
        take(scan, password, Kind::Password);
    }
}

fn take(scan: &mut Scan<'_>, part: &str, kind: Kind) {
    let start = offset(scan.text, part);
    // The URL's own signs end the value, as quotes would.
    Value { span: start..start + part.len(), quote: "'" }.take(scan, kind, Place::Certain);
}
