use serde_json::json;

use super::{Proxy, answer_once, dead_port, header, words};
use crate::{json, lab, refusal, stdout};

fn probed(head: &str) -> String {
    stdout(&mut lab(&["probe", &answer_once(head).0]))
}

#[test]
fn one_request_gives_the_wait_and_a_schedule_that_never_undercuts_it() {
    for (options, form) in [("", "seconds"), ("--retry-after-date", "date")] {
        let proxy = Proxy::start(&format!("--retry-after 45 {options}"));
        let reading = json(&mut lab(&["probe", &proxy.url, "--json"]));
        assert_eq!((&reading["retry_after_s"], &reading["retry_after_form"]), (&45.0.into(), &form.into()));
        assert_eq!(reading["schedule"][0], json!({"attempt": 2, "shortest_s": 45.0, "longest_s": 54.0}));
        assert_eq!(proxy.log().len(), 1);
    }
}

#[test]
fn a_date_is_measured_from_the_replys_own_clock() {
    let text =
        probed("503 Busy\nDate: Sat, 02 Jan 2021 12:00:00 GMT\nRetry-After: Sat, 02 Jan 2021 12:01:30 GMT");
    assert!(text.contains("a date: wait 90 s, measured from the reply's own Date"), "{text}");
}

#[test]
fn a_spent_limit_sets_the_wait_when_there_is_no_retry_after() {
    let text = probed(
        "429 Slow\nx-ratelimit-limit-tokens: 10000\nx-ratelimit-remaining-tokens: 0\nx-ratelimit-reset-tokens: 6m0s",
    );
    assert!(
        text.contains("tokens: 10,000 allowed, 0 left, resets in 360 s")
            && text.contains("wait 360 s to 432 s"),
        "{text}"
    );
}

#[test]
fn it_says_when_not_to_retry_and_when_a_header_is_unreadable() {
    assert!(probed("200 OK").contains("Nothing to retry"));
    assert!(probed("401 No").contains("Do not retry"));
    assert!(probed("302 There\nLocation: /elsewhere").contains("not followed"));
    let text = probed("503 Busy\nRetry-After: soon");
    assert!(text.contains("Warning: Retry-After \"soon\"") && text.contains("full jitter"), "{text}");
}

#[test]
fn keys_are_sent_and_never_printed() {
    let (url, server) = answer_once("200 OK");
    let text = stdout(&mut lab(&["probe", &format!("{url}/v1?key=hush"), "-H", "X-Api-Key: hush"]));
    assert_eq!(header(&server.join().unwrap(), "x-api-key"), Some("hush"));
    let (dead, _port) = dead_port();
    let failed = lab(&["probe", &format!("{dead}/?key=hush")]).assert().code(1);
    let failed = String::from_utf8_lossy(&failed.get_output().stderr).into_owned();
    let mistyped = refusal(&mut lab(&["probe", &dead, "-H", "Bearer hush"]));
    assert!(failed.contains("no reply") && !format!("{text}{failed}{mistyped}").contains("hush"));
}

#[test]
fn an_argument_error_never_repeats_a_credential() {
    let (url, _port) = dead_port();
    for arguments in [
        "probe URL -H x-api-key: hush",
        "probe URL --header=x-api-key: hush",
        "probe URL -Hx-api-key: --hush",
        "probe URL -H Authorization: Bearer hush",
        "probe -H x-api-key: hush URL/?key=hush",
        "probe -H x-api-key: hush",
        "probe URL --data {key: hush}",
        "probe URL URL/?key=hush",
        "probe URL --timeout URL/?key=hush",
        "prob URL/?key=hush",
        "drill --url URL -H x-api-key: hush",
        "drill --url URL -H Authorization: Bearer hush",
        "drill URL/?key=hush",
        "proxy URL/?key=hush",
    ] {
        let message = refusal(&mut lab(&words(&arguments.replace("URL", &url))));
        assert!(message.starts_with("error: ") && !message.contains("hush"), "{arguments}: {message}");
    }
    assert!(refusal(&mut lab(&["probe", &url, "--jsno"])).contains("'--jsno'"));
}
