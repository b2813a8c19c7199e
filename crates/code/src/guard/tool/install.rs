//! The packages that a shell command would add to a project.

use std::path::{Path, PathBuf};

use forge_syntax::{Dependency, Ecosystem};

use super::shell;

/// With these, nothing is added to the project.
const NOT_FOR_THE_PROJECT: [&str; 7] = ["-g", "--global", "--location=global", "--dry-run", "--help", "-h", "--path"];
const FOLDER_FLAGS: [&str; 6] = ["--prefix", "--cwd", "--dir", "-C", "--directory", "--project"];
/// Other flags whose value is the next word.
const VALUE_FLAGS: &str = "--filter -F --features --workspace --registry --tag -p --package --rename --git --branch --rev \
    --target --manifest-path -r --requirement --requirements -c --constraint -e --editable -i --index --index-url \
    --extra-index-url -f --find-links -t --group -G --optional --extra --extras --python --source -n --name --channel \
    --no-binary --only-binary";

#[derive(Debug)]
pub(super) struct Install {
    pub(super) directory: PathBuf,
    pub(super) dependency: Dependency,
}

pub(super) fn installs(line: &str, directory: &Path) -> Vec<Install> {
    let mut found = Vec::new();
    let mut directory = directory.to_owned();
    for words in shell::commands(line) {
        let is_prefix = |word: &&str| {
            word.contains('=')
                || word.starts_with('-')
                || "sudo env time command exec corepack then do if ! {".split(' ').any(|it| it == *word)
        };
        let words: Vec<&str> = words.iter().map(String::as_str).skip_while(is_prefix).collect();
        let Some((program, arguments)) = words.split_first() else { continue };
        let program =
            program.rsplit(['/', '\\']).next().unwrap_or_default().trim_end_matches(".exe").trim_end_matches(".cmd");
        match (program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'), arguments) {
            // Where `cd ~` or `cd $DIR` leads is not known, so what follows is not judged.
            ("cd" | "pushd", [to, ..]) if !to.starts_with(['~', '$', '-']) => directory.push(to),
            ("cd" | "pushd", _) => break,
            ("bash" | "sh" | "zsh", [flags, script, ..]) if flags.ends_with('c') => {
                found.extend(installs(script, &directory))
            }
            ("python" | "py", ["-m", program, arguments @ ..]) => found.extend(added(program, arguments, &directory)),
            (program, _) => found.extend(added(program, arguments, &directory)),
        }
    }
    found
}

fn added(program: &str, arguments: &[&str], directory: &Path) -> Vec<Install> {
    let mut plain = Vec::new();
    let mut features = Vec::new();
    let mut directory = directory.to_owned();
    let mut words = arguments.iter().copied();
    while let Some(word) = words.next() {
        let (flag, joined) = word.split_once('=').map_or((word, None), |(flag, value)| (flag, Some(value)));
        let takes_value = FOLDER_FLAGS.contains(&flag)
            || VALUE_FLAGS.split_whitespace().any(|it| it == flag)
            || (program, flag) == ("npm", "-w");
        let value = if takes_value { joined.or_else(|| words.next()).unwrap_or_default() } else { "" };
        match flag {
            _ if NOT_FOR_THE_PROJECT.contains(&word) => return Vec::new(),
            _ if FOLDER_FLAGS.contains(&flag) => directory.push(value),
            "-F" | "--features" if program == "cargo" => features.extend(value.split([',', ' ']).map(str::to_owned)),
            _ if word.starts_with(['-', '+']) => {}
            _ => plain.push(word),
        }
    }
    let (ecosystem, packages) = match (program, &plain[..]) {
        ("npm" | "pnpm" | "bun", ["install" | "i" | "add", packages @ ..])
        | ("yarn", ["add", packages @ ..] | ["workspace", _, "add", packages @ ..])
        | ("npx", ["expo", "install", packages @ ..])
        | ("deno", ["add", packages @ ..]) => (Ecosystem::Npm, packages),
        ("pip" | "pipenv" | "conda" | "mamba" | "micromamba", ["install", packages @ ..])
        | ("uv", ["pip", "install", packages @ ..])
        | ("uv" | "poetry" | "pdm" | "rye" | "pixi", ["add", packages @ ..]) => (Ecosystem::Pypi, packages),
        ("cargo", ["add", packages @ ..]) => (Ecosystem::Cargo, packages),
        ("go", ["get", packages @ ..]) => (Ecosystem::Go, packages),
        _ => return Vec::new(),
    };
    let install = |written: &&str| {
        let (name, features) = match ecosystem {
            Ecosystem::Pypi => forge_syntax::requirement(written)?,
            // This is how Go removes a module.
            Ecosystem::Go if written.ends_with("@none") => return None,
            _ => (without_version(written.rsplit("npm:").next()?), features.clone()),
        };
        let is_name = name.starts_with(|c: char| c == '@' || c.is_ascii_alphanumeric()) && name.len() <= 200;
        let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"@/._-".contains(&byte));
        let dependency = Dependency { ecosystem, name: name.to_owned(), features, line: 0 };
        (is_name && is_plain).then(|| Install { directory: directory.clone(), dependency })
    };
    packages.iter().filter_map(install).collect()
}

fn without_version(package: &str) -> &str {
    package.rfind('@').filter(|at| *at > 0).map_or(package, |at| &package[..at])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packages_are_found_in_what_runs_and_not_in_what_is_said() {
        for (line, wanted) in [
            ("npm i -D jest@29 '@scope/a@^1' db@npm:mongodb@6 ./local", "jest @scope/a mongodb"),
            ("cd web && CI=1 pnpm --filter redis add -w zod 2>&1 | tail -3", "web/zod"),
            ("yarn workspace app add vue; npm --prefix=api install pg > log", "vue api/pg"),
            ("sudo -H python3.12 -m pip install -r redis \\\n 'celery[redis]>=5' flask==3", "celery+redis flask"),
            ("bash -lc \"uv add --group redis httpx\" # && pip install redis", "httpx"),
            ("cargo +nightly add sqlx@0.8 -F mysql,tls", "sqlx+mysql+tls"),
            ("go get -u a.test/b/v2@latest a.test/c@none", "a.test/b/v2"),
            ("cat > a.md <<-'EOF'\nnpm install redis\nEOF\n.venv/bin/pip3 install pika", "pika"),
            ("echo \"run \\\"x\\\"; npm install redis\"; git commit -m 'a\npip install redis'", ""),
            ("npm uninstall redis; npm install; npm i -g redis; cargo install redis; pip install --dry-run redis", ""),
            ("yarn global add redis; npm run add redis; cd ~/other && npm i redis", ""),
            ("npm i 'unclosed", "unclosed"),
        ] {
            let show = |Install { directory, dependency }: Install| {
                let name = directory.join(dependency.name).to_string_lossy().replace('\\', "/");
                [vec![name], dependency.features].concat().join("+")
            };
            assert_eq!(
                installs(line, Path::new("")).into_iter().map(show).collect::<Vec<_>>().join(" "),
                wanted,
                "{line}"
            );
        }
    }
}
