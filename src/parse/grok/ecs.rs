//! The patterns for `ecs_compatibility: v1`: the legacy shapes, under the field names in `ecs_names.txt`.
//!
//! A pattern with a capture whose new name is not known there is left out, so that using it is an error.

use super::library::{Definitions, Edit, amended};
use super::reference::{Token, tokens};

const NAMES: &str = include_str!("ecs_names.txt");

pub(super) fn definitions() -> Definitions {
    let shapes = amended(EDITS, ADDITIONS);
    let mut definitions: Definitions =
        shapes.iter().filter_map(|(name, shape)| Some((name.clone(), renamed(name, shape)?))).collect();
    while let Some(name) = with_missing_part(&definitions) {
        definitions.remove(&name);
    }
    definitions
}

fn with_missing_part(definitions: &Definitions) -> Option<String> {
    let is_missing = |token| matches!(token, Token::Reference(part) if !definitions.contains_key(part.pattern));
    definitions.iter().find(|(_, pattern)| tokens(pattern).any(is_missing)).map(|(name, _)| name.clone())
}

fn renamed(name: &str, shape: &str) -> Option<String> {
    let rename = |token| match token {
        Token::Text(text) => Some(text.to_owned()),
        Token::Reference(part) => {
            let pattern = part.pattern;
            let field = part.capture.map_or(Some(String::new()), |capture| new_capture(name, capture))?;
            Some(match field.strip_prefix('-') {
                _ if field.is_empty() => format!("%{{{pattern}}}"),
                Some(number) if number.contains(':') => format!("(?:-1?|%{{{pattern}:{number}}})"),
                Some(text) => format!("(?:-|%{{{pattern}:{text}}})"),
                None => format!("%{{{pattern}:{field}}}"),
            })
        }
    };
    tokens(shape).map(rename).collect()
}

fn new_capture(pattern: &str, capture: &str) -> Option<String> {
    if capture.contains(['.', '[']) || matches!(capture, "timestamp" | "message") {
        return Some(capture.replace("][", ".").replace(['[', ']'], ""));
    }
    let field = capture.split(':').next()?;
    let sections = NAMES.split("\n@").skip(1).filter_map(|section| section.split_once('\n'));
    sections
        .filter(|(beginnings, _)| beginnings.split(' ').any(|beginning| pattern.starts_with(beginning)))
        .flat_map(|(_, renames)| renames.split_whitespace())
        .find_map(|rename| Some(rename.strip_prefix(field)?.strip_prefix('=')?.to_owned()))
}

const EDITS: &[Edit] = &[
    ("LOGLEVEL", "[Ii]nfo|INFO", "[Ii]nfo?(?:rmation)?|INFO?(?:RMATION)?"),
    ("SYSLOG5424BASE", "%{SYSLOG5424PRINTASCII:syslog5424_proc}", "%{POSINT:syslog5424_proc}"),
    ("HTTPD_COMBINEDLOG", "%{QS:referrer} %{QS:agent}", r#""%{DATA:referrer}" "%{DATA:agent}""#),
    ("HTTPD24_ERRORLOG", ":%{POSINT:clientport}", "(?::%{POSINT:clientport})?"),
    ("S3_ACCESS_LOG", "%{S3_REQUEST_LINE}", "%{S3_REQUEST_LINE:aws.s3access.request_uri}"),
    ("S3_ACCESS_LOG", r#"(?:%{QS:referrer}|-) (?:"?%{QS:agent}"?|-)"#, r#""%{DATA:referrer}" "%{DATA:agent}""#),
    (
        "S3_ACCESS_LOG",
        "version_id})",
        concat!(
            "version_id})(?: (?:-|%{NOTSPACE:aws.s3access.host_id}) (?:-|%{NOTSPACE:aws.s3access.signature_version})",
            " (?:-|%{NOTSPACE:tls.cipher}) (?:-|%{NOTSPACE:aws.s3access.authentication_type})",
            " (?:-|%{NOTSPACE:aws.s3access.host_header}) (?:-|%{NOTSPACE:aws.s3access.tls_version}))?",
        ),
    ),
    ("ELB_URIPATHPARAM", "%{URIPARAM:params}", r"\?%{URIQUERY:url.query}"),
    ("ELB_URI", "%{USER}", "%{USER:url.username}"),
    ("ELB_URI", "%{URIHOST:urihost}", "%{IPORHOST:url.domain}(?::%{POSINT:url.port:int})?"),
    (
        "ELB_ACCESS_LOG",
        r#"LINE}""#,
        concat!(
            r#"LINE}"(?: "(?:-|%{DATA:user_agent.original})""#,
            " (?:-|%{NOTSPACE:tls.cipher}) (?:-|%{NOTSPACE:aws.elb.ssl_protocol}))?",
        ),
    ),
    ("HAPROXYHTTPBASE", "(%{URIPROTO:http_proto}", "(?<url.original>(%{URIPROTO:http_proto}"),
    ("HAPROXYHTTPBASE", "%{URIHOST:http_host}", "%{IPORHOST:url.domain}(?::%{POSINT:url.port:int})?"),
    ("HAPROXYHTTPBASE", "%{URIPATHPARAM:http_request})?", r"%{URIPATH:url.path}(?:\?%{URIQUERY:url.query})?)?)"),
    ("HAPROXYHTTPBASE", "%{NOTSPACE:server_name}", "(?:<NOSRV>|%{NOTSPACE:server_name})"),
    ("HAPROXYTCP", "%{NOTSPACE:server_name}", "(?:<NOSRV>|%{NOTSPACE:server_name})"),
    ("CISCOFW106023", "%{DATA:src_ip}", "(?:%{IP:src_ip}|%{HOSTNAME:source.address})"),
    ("CISCOFW106023", "%{DATA:dst_ip}", "(?:%{IP:dst_ip}|%{HOSTNAME:destination.address})"),
    ("CISCOFW106100_2_3", "src_fwuser", "user"),
    ("RT_FLOW1", "%{DATA:src-nat-rule-name}", "(?:None|%{DATA:src-nat-rule-name})"),
    ("RT_FLOW1", "%{DATA:dst-nat-rule-name}", "(?:None|%{DATA:dst-nat-rule-name})"),
    ("RT_FLOW2", "%{DATA:src-nat-rule-name}", "(?:None|%{DATA:src-nat-rule-name})"),
    ("RT_FLOW2", "%{DATA:dst-nat-rule-name}", "(?:None|%{DATA:dst-nat-rule-name})"),
    ("MONGO_SLOWQUERY", "%{WORD} %{MONGO_WORDDASH", "%{WORD:mongodb.profile.op} %{MONGO_WORDDASH"),
    ("MONGO_SLOWQUERY", "(?<duration>[0-9]+)", "%{INT:mongodb.profile.duration:int}"),
    ("POSTGRESQL", "%{TZ}", "%{TZ:event.timezone}"),
    ("RCONTROLLER", "<controller>", "<rails.controller.class>"),
    ("RCONTROLLER", "<action>", "<rails.controller.action>"),
    ("RPROCESSING", "<format>", "<rails.request.format>"),
    ("RAILS3", "<context>", "<rails.request.explain.original>"),
    ("EXIM_PID", "%{POSINT}", "%{POSINT:process.pid:int}"),
    ("EXIM_REMOTE_HOST", r"\])", r"\](?::%{POSINT:source.port:int})?)"),
    ("EXIM_SUBJECT", "%{QS:exim_subject}", r#""(?<exim.log.message.subject>(?:\\.|[^\\"])*)""#),
    ("BIND9", "queries: ", "(?<bind.log.category>queries): "),
    ("BIND9", "client %", r"client (?:@0x\h+ )?%"),
    ("BIND9", r"\(%{GREEDYDATA:query}", r"\(%{GREEDYDATA:bind.log.question.name}"),
    (
        "BIND9",
        "IN %{GREEDYDATA:querytype}",
        "(?<dns.question.class>IN) %{WORD:dns.question.type}(?: %{DATA:bind.log.question.flags})?",
    ),
    ("CLOUDFRONT_ACCESS_LOG", "%{NUMBER:sc_status:int}", "(?:000|%{NUMBER:sc_status})"),
    ("CLOUDFRONT_ACCESS_LOG", "GREEDYDATA", "TAB_COLUMN"),
    ("BRO_HTTP", "%{GREEDYDATA:bro_tags}", r"(?:\(empty\)|%{GREEDYDATA:bro_tags})"),
    ("BRO_CONN", "%{GREEDYDATA:tunnel_parents}", r"(?:\(empty\)|%{GREEDYDATA:tunnel_parents})"),
    ("BRO_CONN", r"local_orig}\t", r"local_orig}\t(?:(?:-|(?<zeek.connection.local_resp>[TF]))\t)?"),
    ("BRO_HTTP", "GREEDYDATA", "TAB_COLUMN"),
    ("BRO_DNS", "GREEDYDATA", "TAB_COLUMN"),
    ("BRO_CONN", "GREEDYDATA", "TAB_COLUMN"),
    ("BRO_FILES", "GREEDYDATA", "TAB_COLUMN"),
    ("SQUID3", "%{POSINT:status_code}", "(?:%{POSINT:status_code}|0|000)"),
];

const ADDITIONS: &[(&str, &str)] = &[
    ("TAB_COLUMN", r"[^\t\n]*"),
    ("URIQUERY", r"[\w$.+!*'|(){},~@#%&/=:;?\[\]<>-]*"),
    (
        "SYSLOGBASE2",
        concat!(
            "(?:%{SYSLOGTIMESTAMP:timestamp}|%{TIMESTAMP_ISO8601:timestamp})",
            "(?: %{SYSLOGFACILITY})?(?: %{SYSLOGHOST:logsource})?(?: %{SYSLOGPROG}:)?",
        ),
    ),
    ("CATALINA7_DATESTAMP", "%{MONTH} %{MONTHDAY}, %{YEAR} %{TIME} [AP]M"),
    ("CATALINA8_DATESTAMP", "%{MONTHDAY}-%{MONTH}-%{YEAR} %{TIME}"),
    ("TOMCATLEGACY_DATESTAMP", "%{YEAR}-%{MONTHNUM}-%{MONTHDAY} %{TIME}(?: %{ISO8601_TIMEZONE})?"),
    ("CATALINA_DATESTAMP", "%{CATALINA8_DATESTAMP}|%{CATALINA7_DATESTAMP}"),
    ("TOMCAT_DATESTAMP", "%{CATALINA_DATESTAMP}|%{TOMCATLEGACY_DATESTAMP}"),
    (
        "CATALINA7_LOG",
        concat!(
            "%{CATALINA7_DATESTAMP:timestamp} %{JAVACLASS:class}(?: %{JAVAMETHOD:method})?",
            r"\s*(?:%{LOGLEVEL:level}:)? %{GREEDYDATA:message}",
        ),
    ),
    (
        "CATALINA8_LOG",
        concat!(
            r"%{CATALINA8_DATESTAMP:timestamp} %{LOGLEVEL:level} \[%{DATA:thread}\]",
            r" %{JAVACLASS:class}\.%{JAVAMETHOD:method}? %{GREEDYDATA:message}",
        ),
    ),
    (
        "TOMCATLEGACY_LOG",
        r"%{TOMCATLEGACY_DATESTAMP:timestamp} \| %{LOGLEVEL:level} \| %{JAVACLASS:class} - %{GREEDYDATA:message}",
    ),
    ("TOMCAT7_LOG", "%{CATALINA7_LOG}"),
    ("TOMCAT8_LOG", "%{CATALINA8_LOG}"),
    ("CATALINALOG", "%{CATALINA8_LOG}|%{CATALINA7_LOG}"),
    ("TOMCATLOG", "%{CATALINALOG}|%{TOMCATLEGACY_LOG}"),
];
