//! Pools the times of each case, and prints them and their ratios as Markdown.

use std::fmt::Write;

/// What a ratio should be.
#[derive(Clone, Copy)]
pub enum Target {
    AtMost(f64),
    AtLeast(f64),
    /// Worth showing, with nothing to keep to.
    Unbounded,
}

/// Which of a case's samples stands for them all.
#[derive(Clone, Copy)]
pub enum Summary {
    /// For batches of calls, where other work on the machine only ever adds time.
    FirstPercentile,
    Median,
}

/// One way of doing one job.
pub struct Row {
    work: String,
    design: String,
    summary: Summary,
    /// In nanoseconds for a call.
    pub samples: Vec<f64>,
    pub note: String,
}

impl Row {
    /// Gives NaN if the case has not run.
    pub fn nanoseconds(&self) -> f64 {
        let mut samples = self.samples.clone();
        samples.sort_by(f64::total_cmp);
        let index = match self.summary {
            Summary::FirstPercentile => samples.len() / 100,
            Summary::Median => samples.len() / 2,
        };
        samples.get(index).copied().unwrap_or(f64::NAN)
    }
}

#[derive(Default)]
pub struct Table {
    rows: Vec<Row>,
    last_row: usize,
    /// Each target's name and line.
    targets: Vec<(String, String)>,
}

impl Table {
    /// Finds or adds the row of a case.
    pub fn row(&mut self, work: &str, design: &str, summary: Summary) -> &mut Row {
        let known = self.rows.iter().position(|row| row.work == work && row.design == design);
        self.last_row = known.unwrap_or_else(|| {
            let (work, design) = (work.to_owned(), design.to_owned());
            self.rows.push(Row { work, design, summary, samples: Vec::new(), note: String::new() });
            self.rows.len() - 1
        });
        self.last_row()
    }

    pub fn last_row(&mut self) -> &mut Row {
        &mut self.rows[self.last_row]
    }

    /// Sets a target's line, in place of the one from an earlier round.
    pub fn set_target(&mut self, what: &str, ratio: f64, target: Target) {
        let verdict = |is_met| if is_met { "met" } else { "**missed**" };
        let (bound, verdict) = match target {
            Target::AtMost(bound) => (format!("≤ {bound}×"), verdict(ratio <= bound)),
            Target::AtLeast(bound) => (format!("≥ {bound}×"), verdict(ratio >= bound)),
            Target::Unbounded => (String::new(), ""),
        };
        self.targets.retain(|(earlier, _)| earlier != what);
        if !ratio.is_nan() {
            let line = format!("| {what} | {ratio:.3}× | {bound} | {verdict} |\n");
            self.targets.push((what.to_owned(), line));
        }
    }

    /// Gives each time, also as a multiple of the first one for its work, and then the targets.
    pub fn to_markdown(&self) -> String {
        let mut text = "| work | design | ns | ratio | note |\n|---|---|--:|--:|---|\n".to_owned();
        let mut rows: Vec<_> = self.rows.iter().filter(|row| !row.samples.is_empty()).collect();
        rows.sort_by_key(|row| self.rows.iter().position(|other| other.work == row.work));
        for row @ Row { work, design, note, .. } in &rows {
            let nanoseconds = row.nanoseconds();
            let first = rows.iter().find(|row| row.work == *work).unwrap();
            let ratio = nanoseconds / first.nanoseconds();
            writeln!(text, "| {work} | {design} | {nanoseconds:.1} | {ratio:.2}× | {note} |")
                .unwrap();
        }
        text.push_str("\n| target | measured | bound | |\n|---|--:|--:|---|\n");
        text.extend(self.targets.iter().map(|(_, line)| line.as_str()));
        text
    }
}
