//! Builds a language's sampler, once for all programs.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::builder::Builder;
use super::compile::{build_once, write_file};
use super::toolchain::Toolchain;
use crate::engine::Key;
use crate::error::{At, Result};
use crate::language::Language;
use crate::language::sampler::Sampler;
use crate::sandbox::Content;

impl Builder {
    /// The folder from which `sampler` is loaded, unless the tools of `language` cannot build it.
    pub fn sampler(&self, sampler: Sampler, language: &Language) -> Result<Option<PathBuf>> {
        let (host, (name, source), build) = (&*self.host, sampler.source(), sampler.build());
        let mut toolchain = Toolchain::clone(&*self.toolchain(language)?);
        if let Some(([compiler, ..], _)) = build.filter(|(command, _)| !toolchain.has(command[0])) {
            toolchain = Toolchain::of_installed(&[compiler]);
        }
        let tools = build.map(|_| (host.sandbox.level(), &toolchain));
        let key = Key::new("sampler").value((source, build, tools)).finish();
        let fill = |folder: &Path| {
            let Some((command, made)) = build else {
                return write_file(&mut source.as_bytes(), &folder.join(name)).map(Ok);
            };
            let argv = command.iter().map(Into::into).collect();
            let mut job = toolchain.job(argv, host.options.build_limits());
            job.files.push((name.into(), Content::Bytes(source.as_bytes())));
            let Some(mut file) = host.capture(&job)?.1.open(Path::new(made))? else {
                return Ok(Err(format!("{name} does not build")));
            };
            if sampler != Sampler::Java {
                return write_file(&mut file, &folder.join(made)).map(Ok);
            }
            let path = folder.join(Sampler::AGENT);
            write_file(&mut &agent(made, &mut file).at("write", &path)?[..], &path).map(Ok)
        };
        Ok(self.folders.get(key.clone(), || build_once(host, &key, fill))?.ok())
    }
}

/// A jar with the one class `name`.
fn agent(name: &str, class: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut jar = ZipWriter::new(io::Cursor::new(Vec::new()));
    jar.start_file("META-INF/MANIFEST.MF", SimpleFileOptions::default())?;
    jar.write_all(Sampler::AGENT_MANIFEST.as_bytes())?;
    jar.start_file(name, SimpleFileOptions::default())?;
    io::copy(class, &mut jar)?;
    Ok(jar.finish()?.into_inner())
}
