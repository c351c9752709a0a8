//! What drift consists of, piece by piece, so that each can be confirmed by itself.

use std::collections::BTreeMap;

use model::{Drift, DriftedClaim, RelPath, SpecProblem, SpecRef, Trailers};
use sha2::{Digest, Sha256};

use crate::code::{Named, Source};
use crate::{Claim, Spec, Target, claims};

/// One thing that the person can say is still true.
#[derive(Clone)]
pub struct Finding {
    pub spec: SpecRef,
    /// Stands for the file or the claim, whatever the code is. Trailers name it.
    pub subject: String,
    /// Stands for the subject, the spec's words and the code. A confirmation is of this.
    pub mark: String,
    what: What,
}

#[derive(Clone)]
enum What {
    File(RelPath),
    Claim(DriftedClaim),
    Loosened(String),
}

/// What a change means for the specs.
#[derive(Clone, Default)]
pub struct Findings {
    pub all: Vec<Finding>,
    /// The rules that it breaks and the errors that it adds. No confirmation clears them.
    pub problems: Vec<SpecProblem>,
}

fn hash(parts: &[&[u8]], digits: usize) -> String {
    let hasher = parts
        .iter()
        .fold(Sha256::new(), |hasher, part| hasher.chain_update(part).chain_update([0]));
    format!("{:.digits$}", format!("{:x}", hasher.finalize()))
}

pub(crate) fn file_subject(path: &RelPath) -> String {
    hash(&[path.as_bytes()], 12)
}

pub(crate) fn claim_subject(claim: &Claim) -> String {
    hash(&[claims::words(&claim.text).as_bytes(), claim.target.to_string().as_bytes()], 12)
}

impl Finding {
    fn new(
        spec: &Spec,
        subject: String,
        state: [&[u8]; 2],
        what: impl FnOnce(&str) -> What,
    ) -> Self {
        let mark = hash(&[spec.id.as_bytes(), subject.as_bytes(), state[0], state[1]], 32);
        Self { spec: spec.reference(), subject, what: what(&mark), mark }
    }

    /// A file that changed without the spec, whose body has these `words`.
    pub(crate) fn file(spec: &Spec, words: &str, path: &RelPath, now: Option<&Source>) -> Self {
        let code = now.map_or(&[][..], |it| &it.digest);
        Self::new(spec, file_subject(path), [words.as_bytes(), code], |_| What::File(path.clone()))
    }

    pub(crate) fn claim(
        spec: &Spec,
        claim: &Claim,
        now: Option<&Named>,
        was: Option<&Named>,
        moved_to: Option<Target>,
    ) -> Self {
        let code = now.map_or(&[][..], |it| &it.fingerprint);
        Self::new(spec, claim_subject(claim), [&[], code], |mark| {
            What::Claim(DriftedClaim {
                line: claim.line,
                text: claim.text.clone(),
                target: claim.target.to_string(),
                file: claim.target.file.clone(),
                lines: now.map(|it| it.lines),
                old_lines: was.map(|it| it.lines),
                moved_to: moved_to.map(|it| it.to_string()),
                mark: mark.to_owned(),
            })
        })
    }

    /// `extent` is all that the sentence stands for, where it names only some of it.
    pub(crate) fn loosened(spec: &Spec, sentence: String, extent: &[u8]) -> Self {
        Self::new(spec, hash(&[sentence.as_bytes()], 12), [&[], extent], |_| {
            What::Loosened(sentence)
        })
    }

    /// The code that it is about.
    pub fn path(&self) -> Option<&RelPath> {
        match &self.what {
            What::File(path) => Some(path),
            What::Claim(claim) => Some(&claim.file),
            What::Loosened(_) => None,
        }
    }

    pub fn is_of_file(&self) -> bool {
        matches!(self.what, What::File(_))
    }

    pub fn is_confirmed_by(&self, trailers: &Trailers) -> bool {
        trailers.confirms(&self.spec.id, &self.subject)
    }

    /// The findings, as one drift for each spec.
    pub fn by_spec<'a>(findings: impl IntoIterator<Item = &'a Self>) -> Vec<Drift> {
        let drift = |own: Vec<&Self>| {
            let SpecRef { id, title, path } = own.first()?.spec.clone();
            let mut marks: Vec<_> = own.iter().map(|it| it.mark.as_bytes()).collect();
            marks.sort_unstable();
            let mut files: Vec<_> = own.iter().filter_map(|it| it.path().cloned()).collect();
            files.sort();
            files.dedup();
            let mut drift = Drift {
                id,
                title,
                path,
                files,
                claims: Vec::new(),
                loosened: Vec::new(),
                mark: hash(&marks, 32),
            };
            for finding in own {
                match &finding.what {
                    What::File(_) => {}
                    What::Claim(claim) => drift.claims.push(claim.clone()),
                    What::Loosened(sentence) => drift.loosened.push(sentence.clone()),
                }
            }
            drift.claims.sort_by_key(|claim| claim.line);
            Some(drift)
        };
        grouped(findings).filter_map(drift).collect()
    }

    /// The trailers that confirm these findings, and nothing else.
    pub fn trailers<'a>(findings: impl IntoIterator<Item = &'a Self>) -> Vec<String> {
        let lines = |own: Vec<&Self>| {
            let subjects: Vec<_> = own.iter().map(|it| it.subject.clone()).collect();
            Some(Trailers::lines(&own.first()?.spec.id, &subjects))
        };
        grouped(findings).filter_map(lines).flatten().collect()
    }
}

fn grouped<'a>(
    findings: impl IntoIterator<Item = &'a Finding>,
) -> impl Iterator<Item = Vec<&'a Finding>> {
    let mut by_spec = BTreeMap::<_, Vec<_>>::new();
    for finding in findings {
        by_spec.entry((&finding.spec.path, &finding.spec.id)).or_default().push(finding);
    }
    by_spec.into_values()
}
