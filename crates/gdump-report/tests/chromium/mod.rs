//! Headless Chromium, driven by the DevTools protocol over a pipe.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use serde_json::{Value, json};

/// Only there so that a hang ends.
const PATIENCE: Duration = Duration::from_secs(60);

const FLAGS: &str = "--headless --remote-debugging-pipe --disable-gpu --disable-quic \
    --no-first-run --disable-background-networking --disable-component-update --disable-sync \
    --disable-dev-shm-usage";

pub struct Browser {
    child: Child,
    messages: Receiver<Value>,
    directory: PathBuf,
    last_id: u64,
    has_loaded: bool,
    tab: Option<Value>,
    opened: Vec<String>,
    /// Console messages, exceptions, policy violations and requests.
    pub complaints: Vec<String>,
}

impl Browser {
    /// Starts the program that `CHROMIUM` names, or else `chromium`.
    pub fn start() -> Self {
        static STARTED: AtomicUsize = AtomicUsize::new(0);
        let name = format!("chromium-{}-{}", std::process::id(), STARTED.fetch_add(1, Relaxed));
        let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        fs::create_dir_all(&directory).unwrap();
        let is_root = fs::metadata(&directory).unwrap().uid() == 0;

        // Chromium wants the pipe on descriptors 3 and 4, which std cannot set up without unsafe.
        let mut child = Command::new("sh")
            .args(["-c", r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null"#])
            .arg(env::var_os("CHROMIUM").unwrap_or_else(|| "chromium".into()))
            .args(FLAGS.split_whitespace())
            .args(is_root.then_some("--no-sandbox"))
            .arg(format!("--user-data-dir={}", directory.join("profile").display()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(fs::File::create(directory.join("stderr")).unwrap())
            .spawn()
            .unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let (sender, messages) = channel();
        thread::spawn(move || {
            let mut texts = output.split(0).map_while(Result::ok);
            texts.try_for_each(|text| sender.send(serde_json::from_slice(&text).unwrap()))
        });

        let (opened, complaints) = (Vec::new(), Vec::new());
        let mut browser = Self {
            child,
            messages,
            directory,
            last_id: 0,
            has_loaded: false,
            tab: None,
            opened,
            complaints,
        };
        let target = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let attach = json!({"targetId": target["targetId"], "flatten": true});
        browser.tab = Some(browser.call("Target.attachToTarget", attach)["sessionId"].take());
        for domain in ["Runtime", "Log", "Network", "Page"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser.resize(1200);
        browser
    }

    fn send(&mut self, method: &str, params: Value) {
        self.last_id += 1;
        let mut message = json!({"id": self.last_id, "method": method, "params": params});
        if let Some(tab) = &self.tab {
            message["sessionId"] = tab.clone();
        }
        // If Chromium is gone, the wait for its answer says why.
        let _ = self.child.stdin.as_mut().unwrap().write_all(format!("{message}\0").as_bytes());
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.send(method, params);
        loop {
            let mut message = self.receive(method);
            if message["id"] == self.last_id {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].take();
            }
        }
    }

    /// The next message that follows a call of `method`. Events are noted on the way.
    fn receive(&mut self, method: &str) -> Value {
        let message = self.messages.recv_timeout(PATIENCE).unwrap_or_else(|error| {
            let log = fs::read_to_string(self.directory.join("stderr")).unwrap_or_default();
            panic!("no answer to {method} ({error}). Install chromium or set CHROMIUM.\n{log}")
        });
        let event = message["method"].as_str().unwrap_or_default();
        let is_complaint = match event {
            "Runtime.consoleAPICalled" | "Runtime.exceptionThrown" | "Log.entryAdded" => true,
            "Network.requestWillBeSent" => {
                let url = message["params"]["request"]["url"].as_str().unwrap();
                url != "data:,"
                    && !url.starts_with("blob:")
                    && !self.opened.iter().any(|file| url.ends_with(file))
            }
            _ => false,
        };
        self.complaints.extend(is_complaint.then(|| message.to_string()));
        self.has_loaded |= event == "Page.loadEventFired";
        message
    }

    /// Waits for the new document, because an expression fails if the old one ends under it.
    fn load(&mut self, method: &str, params: Value) {
        self.has_loaded = false;
        self.call(method, params);
        while !self.has_loaded {
            self.receive(method);
        }
    }

    /// Opens a page from a file, as a reader would.
    pub fn open(&mut self, page: &str, fragment: &str) {
        let file = format!("page-{}.html", self.opened.len());
        let path = self.directory.join(&file);
        fs::write(&path, page).unwrap();
        self.opened.push(file.clone());
        self.load("Page.navigate", json!({"url": format!("file://{}{fragment}", path.display())}));
        self.expect(&format!(
            "location.pathname.endsWith('{file}') && document.readyState === 'complete'"
        ));
    }

    pub fn back(&mut self) {
        self.traverse(-1);
    }

    pub fn forward(&mut self) {
        self.traverse(1);
    }

    /// The page listens first, so it has drawn the view when this returns.
    fn traverse(&mut self, steps: i32) {
        let is_within_page = self.eval(&format!(
            "navigation.entries()[navigation.currentEntry.index + {steps}]?.sameDocument"
        ));
        assert_eq!(is_within_page, true, "going {steps} would leave the report");
        self.eval(&format!(
            "new Promise((done) => {{ \
                 addEventListener('popstate', () => done(), {{once: true}}); history.go({steps}); }})"
        ));
    }

    pub fn reload(&mut self) {
        self.eval("window.isStale = true");
        self.load("Page.reload", json!({}));
        self.expect("!window.isStale && document.readyState === 'complete'");
    }

    pub fn resize(&mut self, width: u32) {
        let size = json!({"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", size);
    }

    /// The value of an expression, which may use `one(selector)`, `all(selector)` and
    /// `text(selector)`.
    pub fn eval(&mut self, expression: &str) -> Value {
        let expression = format!(
            "{{ const one = (s) => document.querySelector(s), \
                all = (s) => [...document.querySelectorAll(s)], \
                text = (s) => all(s).map((node) => node.textContent).join('\\n'); {expression} }}"
        );
        let params = json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        let mut answer = self.call("Runtime.evaluate", params);
        assert!(answer["exceptionDetails"].is_null(), "{answer}\n{:#?}", self.complaints);
        answer["result"]["value"].take()
    }

    /// The value of an expression in the page's one frame, which has another origin.
    pub fn eval_in_frame(&mut self, expression: &str) -> Value {
        let targets = self.call("Target.getTargets", json!({}))["targetInfos"].take();
        let frame = targets.as_array().unwrap().iter().find(|it| it["type"] == "iframe").unwrap();
        let attach = json!({"targetId": frame["targetId"], "flatten": true});
        let session = self.call("Target.attachToTarget", attach)["sessionId"].take();
        let tab = self.tab.replace(session);
        let value = self.eval(expression);
        self.tab = tab;
        value
    }

    /// Waits until an expression is true.
    #[track_caller]
    pub fn expect(&mut self, condition: &str) {
        let start = Instant::now();
        while self.eval(&format!("Boolean({condition})")) != true {
            let may_wait = self.complaints.is_empty() && start.elapsed() < PATIENCE;
            assert!(may_wait, "not true: {condition}\n{:#?}", self.complaints);
            thread::sleep(Duration::from_millis(20));
        }
    }

    /// Clicks with the mouse, so that a covered or hidden element fails.
    #[track_caller]
    pub fn click(&mut self, selector: &str) {
        // A row that was just clicked fills on its toggle event, and moves the rest. This one queues behind it.
        self.eval(
            "new Promise((done) => Object.assign(document.createElement('details'), \
                 {ontoggle: () => done(0), open: true}))",
        );
        let node = format!("one({})", json!(selector));
        self.expect(&node);
        let point = self.eval(&format!(
            "{node}.scrollIntoView({{block: 'center'}}); \
             new Promise(requestAnimationFrame).then(() => {{ \
                 const box = {node}.getClientRects()[0]; \
                 return [box.x + box.width / 2, box.y + box.height / 2]; }})"
        ));
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({"type": kind, "x": point[0], "y": point[1], "button": "left", "clickCount": 1});
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    pub fn press(&mut self, key: &str) {
        let text = if key == "Enter" { "\r" } else { "" };
        // The browser's own actions go by the code.
        let code = match key {
            "Backspace" => 8,
            "Tab" => 9,
            _ => 0,
        };
        let down =
            json!({"type": "keyDown", "key": key, "text": text, "windowsVirtualKeyCode": code});
        self.call("Input.dispatchKeyEvent", down);
        self.call("Input.dispatchKeyEvent", json!({"type": "keyUp", "key": key}));
    }

    /// Drags files from outside, and lets go in the middle of the window.
    pub fn drop_files(&mut self, files: &[PathBuf]) {
        let data = json!({"items": [], "files": files, "dragOperationsMask": 1});
        for kind in ["dragEnter", "dragOver", "drop"] {
            self.call(
                "Input.dispatchDragEvent",
                json!({"type": kind, "x": 600, "y": 450, "data": data}),
            );
        }
    }

    pub fn type_text(&mut self, text: &str) {
        self.call("Input.insertText", json!({"text": text}));
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.tab = None;
        self.send("Browser.close", json!({}));
        while self.messages.recv_timeout(Duration::from_secs(10)).is_ok() {}
        let _ = self.child.kill();
        let _ = self.child.wait();
        let _ = fs::remove_dir_all(&self.directory);
    }
}
