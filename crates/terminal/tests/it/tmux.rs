//! Real programs run in tmux, which records what they print. Our screen must then read as tmux's.

use std::fs;
use std::process::Command;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::showing;

/// A server of its own, with one pane of 80 by 24.
struct Tmux(TempDir);

impl Tmux {
    fn start(program: &str) -> Self {
        let tmux = Self(tempfile::tempdir().unwrap());
        let line = |number: usize| {
            format!(
                "int n{number} = {number}; /* 世界 é e\u{301} 😀 {} */\n",
                "wide 宽 ".repeat(number % 13)
            )
        };
        let write = |name, text: &str| fs::write(tmux.0.path().join(name), text).unwrap();
        write("a.c", &(1..200).map(line).collect::<String>());
        write("b.c", &(1..12).map(|number| line(number * 2)).collect::<String>());
        write(
            "conf",
            "set -g status off\nset -g default-terminal xterm-256color\nset -s escape-time 0\n",
        );
        // The program waits for the recording to begin, and the pane outlives it.
        write("run", &format!("tmux wait-for recording\n{program}\nexec sleep 600\n"));
        tmux.run(&["-f", "conf", "new-session", "-d", "-x", "80", "-y", "24", "sh run"]);
        tmux.run(&["pipe-pane", &format!("cat > '{}/printed'", tmux.0.path().display())]);
        tmux.run(&["wait-for", "-S", "recording"]);
        tmux
    }

    fn run(&self, arguments: &[&str]) -> String {
        let mut tmux = Command::new("tmux");
        tmux.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("SHELL", "/bin/sh");
        tmux.env("LANG", if cfg!(target_os = "macos") { "en_US.UTF-8" } else { "C.UTF-8" });
        tmux.env("HOME", self.0.path()).current_dir(self.0.path());
        let output =
            tmux.args(["-u", "-S"]).arg(self.0.path().join("socket")).args(arguments).output();
        String::from_utf8(output.expect("tmux is installed by `cargo xtask test`").stdout).unwrap()
    }

    /// tmux tells of no change, so this asks until the program has drawn `sign` and the two agree.
    fn agrees_at(&self, sign: &str) {
        let began = Instant::now();
        loop {
            let theirs = self.run(&["capture-pane", "-p"]);
            let mut screen = showing(80, 24, "");
            for piece in fs::read(self.0.path().join("printed")).unwrap_or_default().chunks(61) {
                screen.feed(piece);
            }
            let ours = screen.lines(false).join("\n") + "\n";
            if theirs.contains(sign) && ours == theirs {
                return;
            }
            assert!(
                began.elapsed() < Duration::from_secs(20),
                "at {sign:?}\nours:\n{ours}\ntmux:\n{theirs}"
            );
        }
    }

    fn after(&self, keys: &[&str], sign: &str) {
        self.run(&[&["send-keys"], keys].concat());
        self.agrees_at(sign);
    }
}

impl Drop for Tmux {
    fn drop(&mut self) {
        self.run(&["kill-server"]);
    }
}

#[test]
fn vim() {
    let tmux = Tmux::start("echo before; vim --clean -n -c 'set encoding=utf-8' a.c; echo after");
    tmux.agrees_at("int n1 ");
    tmux.after(&["C-f", "C-e", "C-e", "C-y", "dd", "Oinserted 字", "Escape"], "inserted 字");
    tmux.after(&[":vsplit b.c", "Enter", ":set number", "Enter"], "  2 int n4 ");
    tmux.after(&["C-w", "l", "G"], "n199");
    tmux.after(&[":qa!", "Enter"], "before\nafter");
}

#[test]
fn less() {
    let tmux = Tmux::start("less -N a.c; echo after");
    tmux.agrees_at("int n1 ");
    tmux.after(&["/n150", "Enter"], "n150 =");
    tmux.after(&["k", "k", "k", "k", "k", "k"], "n148 =");
    tmux.after(&["G"], "(END)");
    tmux.after(&["q"], "after");
}

#[test]
fn a_shell_that_edits_a_long_line() {
    let tmux = Tmux::start("PS1='ready> ' bash --norc");
    tmux.agrees_at("ready>");
    tmux.after(
        &["echo ", &"word 字".repeat(20), "C-a", "M-f", " first", "C-e", "BSpace", "!"],
        "word !",
    );
    tmux.after(&["Enter", "C-r", "firs"], "`firs'");
}

#[test]
fn coloured_listings() {
    let tmux =
        Tmux::start("git --no-pager diff --color --no-index a.c b.c | expand; ls -C; echo after");
    tmux.agrees_at("after");
}

#[test]
fn tmux_itself() {
    let inner = "TMUX= tmux -u -S inner -f conf new 'cat a.c; cat' ';' split-window -h 'cat b.c; cat' \
                 ';' set destroy-unattached on";
    let tmux = Tmux::start(inner);
    tmux.agrees_at("n199");
    tmux.after(&["typed here", "Enter"], "typed here");
}
