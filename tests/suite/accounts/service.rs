//! An OAuth2 service on loopback. Like the strictest real ones, it takes each refresh token once.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

use base64_simd::URL_SAFE_NO_PAD;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tiny_http::{Header, Request, Response, Server};
use url::form_urlencoded;

pub(super) const CLIENT_SECRET: &str = "s3cret-of-client";

type Form = HashMap<String, String>;

#[derive(Default)]
pub(super) struct State {
    /// Of each access token, in seconds.
    pub(super) lifetime: u32,
    /// The errors with which the next requests for a token are answered.
    pub(super) errors: VecDeque<&'static str>,
    pub(super) needs_secret: bool,
    /// The `grant_type` of each request that got a token.
    pub(super) grants: Vec<String>,
    authorization: Form,
}

pub(super) struct Service {
    server: Arc<Server>,
    state: Arc<Mutex<State>>,
}

impl Service {
    pub(super) fn start() -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let state = Arc::new(Mutex::new(State { lifetime: 3600, ..State::default() }));
        let service = Self { server: server.clone(), state: state.clone() };
        thread::spawn(move || server.incoming_requests().for_each(|request| state.lock().unwrap().serve(request)));
        service
    }

    pub(super) fn url(&self, path: &str) -> String {
        format!("http://{}/{path}", self.server.server_addr())
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

impl State {
    fn serve(&mut self, mut request: Request) {
        let url = request.url().to_owned();
        let (path, query) = url.split_once('?').unwrap_or((&url, ""));
        let mut text = query.to_owned();
        request.as_reader().read_to_string(&mut text).unwrap();
        let form: Form = form_urlencoded::parse(text.as_bytes()).into_owned().collect();
        let answer = match path {
            _ if form["client_id"] != "the-client" => Err("invalid_client"),
            "/token" => self.token(&form),
            _ if form["scope"] != "mail offline_access" => Err("invalid_scope"),
            "/device" => Ok(json!({
                "device_code": "s3cret-device", "user_code": "ABCD-1234", "verification_uri": "https://sso.example/code",
                "expires_in": 600, "interval": 1,
            })),
            _ => {
                let result =
                    self.errors.pop_front().map_or("code=s3cret-code".into(), |error| format!("error={error}"));
                let back = format!("{}/?{result}&state={}", form["redirect_uri"], form["state"]);
                self.authorization = form;
                return request
                    .respond(Response::empty(302).with_header(Header::from_bytes("Location", back).unwrap()))
                    .unwrap();
            }
        };
        // An error echoes the request, secrets and all, as a careless service might.
        let (status, body) =
            answer.map_or_else(|error| (400, json!({"error": error, "error_description": text})), |ok| (200, ok));
        request.respond(Response::from_string(body.to_string()).with_status_code(status)).unwrap();
    }

    fn token(&mut self, form: &Form) -> Result<Value, &'static str> {
        if let Some(error) = self.errors.pop_front() {
            return Err(error);
        }
        if self.needs_secret && form.get("client_secret").is_none_or(|secret| secret != CLIENT_SECRET) {
            return Err("invalid_client");
        }
        let is_right = match &*form["grant_type"] {
            "urn:ietf:params:oauth:grant-type:device_code" => form["device_code"] == "s3cret-device",
            "refresh_token" => form["refresh_token"] == format!("s3cret-refresh-{}", self.grants.len()),
            _ => {
                let (asked, challenge) = (&self.authorization, Sha256::digest(&form["code_verifier"]));
                (&*form["grant_type"], &*form["code"]) == ("authorization_code", "s3cret-code")
                    && (&*asked["response_type"], &*asked["code_challenge_method"]) == ("code", "S256")
                    && asked["code_challenge"] == URL_SAFE_NO_PAD.encode_to_string(challenge)
                    && asked["redirect_uri"] == form["redirect_uri"]
            }
        };
        is_right.then(|| self.grants.push(form["grant_type"].clone())).ok_or("invalid_grant")?;
        let (access, refresh) = ["access", "refresh"].map(|kind| format!("s3cret-{kind}-{}", self.grants.len())).into();
        Ok(
            json!({"token_type": "Bearer", "access_token": access, "refresh_token": refresh, "expires_in": self.lifetime}),
        )
    }
}
