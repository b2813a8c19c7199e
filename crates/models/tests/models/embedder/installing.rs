use std::fs;
use std::path::PathBuf;

use forge_base::Problem;
use forge_mocks::http::{Response, Server};
use forge_models::embedder::{Installed, Model, ModelFile, Source, State};
use tempfile::TempDir;

/// Each file holds its own name.
const MODEL: Model = Model {
    commit: "c0ffee",
    repository: "maker/small",
    files: &[
        ModelFile {
            name: "words",
            bytes: 5,
            sha256: "dba36bffa5cab0f922d087a3aeb179f9d4e745df40b323e1b1471402848c8a3e",
        },
        ModelFile {
            name: "weights",
            bytes: 7,
            sha256: "9a129038d9a00aed0cf6a7ea059ca50a813449061ab87848cf1a13eafdf33b2c",
        },
    ],
};

struct Home(TempDir);

impl Home {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn models(&self) -> PathBuf {
        self.0.path().join("models")
    }

    fn install(&self, source: &Source) -> Result<Installed, Problem> {
        forge_models::embedder::install(&MODEL, &self.models(), source, &mut |_| {})
    }

    fn download(&self, hub: &Server) -> Result<Installed, Problem> {
        self.install(&source(hub))
    }

    fn folders(&self) -> Vec<String> {
        let entries = fs::read_dir(self.models()).unwrap().map(Result::unwrap).filter(|entry| entry.path().is_dir());
        entries.map(|entry| entry.file_name().into_string().unwrap()).collect()
    }
}

fn source(hub: &Server) -> Source {
    Source::hub(&|name| (name == "HF_ENDPOINT").then(|| hub.url() + "/"))
}

fn hub(weights: Response) -> Server {
    Server::start(move |request| match request.path.strip_prefix("/maker/small/resolve/c0ffee/") {
        Some("words") => Response::new(200, "words"),
        Some("weights") => weights.clone(),
        _ => Response::new(404, ""),
    })
}

fn sound_hub() -> Server {
    hub(Response::new(200, "weights"))
}

#[test]
fn a_download_reports_progress_and_happens_once() {
    let (home, hub) = (Home::new(), sound_hub());
    assert_eq!(MODEL.state(&home.models()), State::Absent);
    let mut progress = Vec::new();
    let installed =
        forge_models::embedder::install(&MODEL, &home.models(), &source(&hub), &mut |bytes| progress.push(bytes));
    assert_eq!(installed.unwrap(), Installed::Now);
    assert!(progress.is_sorted() && progress.contains(&5) && progress.ends_with(&[12]), "{progress:?}");
    assert_eq!(MODEL.state(&home.models()), State::Installed);

    assert_eq!(home.download(&hub).unwrap(), Installed::Already);
    assert_eq!(hub.requests().len(), 2);
}

#[test]
fn a_busy_mirror_of_the_main_branch_is_waited_for_and_gets_the_token() {
    let is_busy = std::sync::atomic::AtomicBool::new(true);
    let hub = Server::start(move |request| match request.path.strip_prefix("/maker/small/resolve/main/") {
        _ if is_busy.swap(false, std::sync::atomic::Ordering::Relaxed) => {
            Response::new(429, "").header("retry-after", "0")
        }
        Some(name) => Response::new(200, name.to_owned()),
        None => Response::new(404, ""),
    });
    let source = Source::hub(&|name| match name {
        "HF_ENDPOINT" => Some(hub.url()),
        "HF_TOKEN" => Some("unused".to_owned()),
        _ => None,
    });
    assert_eq!(Home::new().install(&source).unwrap(), Installed::Now);
    assert!(hub.requests().iter().all(|request| request.header("authorization") == Some("Bearer unused")));
}

#[test]
fn a_redirect_to_another_server_is_followed() {
    let store = Server::start(|request| match request.path.as_str() {
        "/blob?signed=1" => Response::new(307, "").header("location", "/cache/blob"),
        _ => Response::new(200, "weights"),
    });
    let hub = hub(Response::new(302, "").header("location", &format!("{}/blob?signed=1", store.url())));
    assert_eq!(Home::new().download(&hub).unwrap(), Installed::Now);
    assert_eq!(store.requests()[1].path, "/cache/blob");
}

#[test]
fn a_failed_download_says_why_and_leaves_nothing() {
    for (response, cause) in [
        (Response::new(200, "wEights"), "does not have the checksum that Forge expects"),
        (Response::new(200, "weights".repeat(100_000)), "does not have the checksum that Forge expects"),
        (Response::new(200, "weights").cut_short(), "the connection was closed early"),
        (Response::new(404, "weights"), "the server answered 404 Not Found"),
        (Response::new(302, "").header("location", "weights"), "it redirects without end"),
    ] {
        let home = Home::new();
        let message = home.download(&hub(response)).unwrap_err().message;
        assert!(message.contains("/weights`") && message.ends_with(cause), "{message}");
        assert_eq!(home.folders(), [""; 0]);
    }
}

#[test]
fn a_folder_is_copied_if_it_holds_the_model() {
    let (home, folder) = (Home::new(), tempfile::tempdir().unwrap());
    let source = Source::Folder(folder.path().to_owned());
    fs::write(folder.path().join("words"), "words").unwrap();
    assert!(
        home.install(&source)
            .unwrap_err()
            .message
            .starts_with(&format!("cannot read `{}`", folder.path().join("weights").display()))
    );
    fs::write(folder.path().join("weights"), "another").unwrap();
    assert!(home.install(&source).unwrap_err().message.contains("does not have the checksum"));
    fs::write(folder.path().join("weights"), "weights").unwrap();
    assert_eq!(home.install(&source).unwrap(), Installed::Now);
}

#[test]
fn a_models_folder_from_elsewhere_needs_no_download() {
    let (home, hub) = (Home::new(), sound_hub());
    fs::create_dir_all(home.models().join("small")).unwrap();
    for name in ["words", "weights"] {
        fs::write(home.models().join("small").join(name), name).unwrap();
    }
    assert_eq!(home.download(&hub).unwrap(), Installed::Already);
    assert!(hub.requests().is_empty());
}

#[test]
fn damage_and_the_remains_of_a_killed_install_are_replaced() {
    let (home, hub) = (Home::new(), sound_hub());
    home.download(&hub).unwrap();
    fs::write(home.models().join("small/weights"), "wEights").unwrap();
    fs::create_dir_all(home.models().join(".small.partial/half")).unwrap();
    assert_eq!(MODEL.state(&home.models()), State::Damaged("weights"));

    assert_eq!(home.download(&hub).unwrap(), Installed::Now);
    assert_eq!((MODEL.state(&home.models()), home.folders()), (State::Installed, vec!["small".to_owned()]));
}

#[test]
fn during_an_install_the_model_is_absent_and_others_are_turned_away() {
    let (home, hub) = (Home::new(), sound_hub());
    let mut meanwhile = |_| {
        assert_eq!(MODEL.state(&home.models()), State::Absent);
        assert!(home.download(&hub).unwrap_err().message.starts_with("another process"));
        assert!(
            forge_models::embedder::remove(&MODEL, &home.models()).unwrap_err().message.starts_with("another process")
        );
    };
    forge_models::embedder::install(&MODEL, &home.models(), &source(&hub), &mut meanwhile).unwrap();

    assert!(forge_models::embedder::remove(&MODEL, &home.models()).unwrap());
    assert_eq!(home.folders(), [""; 0]);
}

#[test]
fn a_download_asks_the_proxy_for_the_way() {
    let proxy = Server::start(|_| Response::new(407, ""));
    let source = Source::hub(&|name| match name {
        "HF_ENDPOINT" => Some("https://mirror.invalid".to_owned()),
        "HTTPS_PROXY" => Some(proxy.url()),
        _ => None,
    });
    let message = Home::new().install(&source).unwrap_err().message;
    assert!(message.contains("proxy") && message.contains("407"), "{message}");
    assert_eq!(proxy.requests()[0].path, "mirror.invalid:443");
}

#[test]
fn a_socks_proxy_that_is_down_is_an_error() {
    let source = Source::hub(&|name| match name {
        "HF_ENDPOINT" => Some("https://mirror.invalid".to_owned()),
        "ALL_PROXY" => Some("socks5h://127.0.0.1:0".to_owned()),
        _ => None,
    });
    let message = Home::new().install(&source).unwrap_err().message;
    assert!(message.ends_with("the connection was refused"), "{message}");
}
