fn read_to_string(_: &str) -> std::io::Result<String> {
    Err(std::io::ErrorKind::Other.into())
}

/// self
pub fn same_name_earlier() -> std::io::Result<String> {
    let _unread = read_to_string("a");
    std::fs::read_to_string("/no/such/file")
}

fn name_of(_: std::io::Result<String>) -> &'static str {
    "/no/such/file"
}

/// self
pub fn same_name_in_an_argument() -> std::io::Result<String> {
    std::fs::read_to_string(name_of(read_to_string("a")))
}

/// self
pub fn new_error_after_a_match() -> R {
    match leaf() {
        Ok(it) => Ok(it),
        Err(fault) => {
            eprintln!("{fault:?}");
            Err(Fault(9))
        }
    }
}

/// self other
pub fn fallback() -> R {
    match leaf() {
        Ok(it) => Ok(it),
        Err(_) => other(),
    }
}

/// self self other
pub fn recovered_and_failed_again() -> R {
    leaf().or_else(|_| other())
}

/// self other
pub fn shadowed() -> R {
    if let Err(fault) = leaf() {
        if let Err(fault) = other() {
            return Err(fault);
        }
    }
    Ok(0)
}

/// self lost
pub fn either_of_two() -> R {
    let (Err(one), Err(two)) = (leaf(), other()) else { return Ok(0) };
    Err(if one.0 > two.0 { one } else { two })
}

/// self lost
pub fn second_of_a_pair_by_a_guard() -> R {
    match (leaf(), other()) {
        (Err(fault), _) | (_, Err(fault)) if fault.0 == 1 => Err(fault),
        _ => Ok(0),
    }
}

/// self lost
pub fn perhaps_the_error() -> R {
    let Err(fault) = leaf() else { return Ok(0) };
    Err(if fine().is_err() { fault } else { Fault(7) })
}

fn attempt(number: u8) -> R {
    if number < 2 { other() } else { leaf() }
}

/// self attempt leaf
pub fn retried() -> R {
    let mut number = 0;
    loop {
        match attempt(number) {
            Err(_) if number < 2 => number += 1,
            result => return result,
        }
    }
}

fn descend(depth: u8) -> R {
    match depth {
        0 => leaf(),
        1 => {
            let _unread = descend(0);
            Err(Fault(5))
        }
        _ => descend(depth - 1),
    }
}

/// self descend descend
pub fn recursion() -> R {
    descend(2)
}

struct Closer;

impl Drop for Closer {
    fn drop(&mut self) {
        for _ in 0..20 {
            let _unread = close(None);
        }
    }
}

fn close(closer: Option<Closer>) -> R {
    if closer.is_some() { leaf() } else { other() }
}

/// self close leaf
pub fn destructor_of_the_same_name() -> R {
    let _local = Closer;
    close(Some(Closer))
}

/// self
pub fn handled_in_a_callback() -> std::io::Result<String> {
    struct Name;
    impl AsRef<std::path::Path> for Name {
        fn as_ref(&self) -> &std::path::Path {
            if read_to_string("a").is_ok() { "a".as_ref() } else { "/no/such/file".as_ref() }
        }
    }
    std::fs::read_to_string(Name)
}

/// self self other
pub fn an_earlier_item_was_handled() -> R<Vec<u8>> {
    (0..3).map(|it| if it < 2 { leaf().or(Ok(0)) } else { other() }).collect()
}

/// self lost
pub fn filtered_and_chained() -> R {
    let rows = Rows(1).take(1).filter(|row| row.is_ok()).chain([Err(Fault(4))]);
    for row in rows {
        row?;
    }
    Ok(0)
}

/// self lost
pub fn swapped() -> R {
    let mut unused = other();
    let mut kept = leaf();
    std::mem::swap(&mut kept, &mut unused);
    kept
}

/// self lost
pub fn overwritten_by_a_closure() -> R {
    let mut result = leaf();
    (|| result = other())();
    result
}

/// self lost
pub fn bound_before_an_assignment() -> R {
    let mut result = leaf();
    if let Err(fault) = result.clone() {
        result = other();
        let copy = result;
        let mut held = Err(fault);
        if let Err(first) = held {
            held = copy;
            return Err(first);
        }
    }
    Ok(0)
}

/// self self other
pub fn success_after_a_failure_in_a_loop() -> R {
    for round in 0..2 {
        let result = if round == 0 { leaf() } else { Ok(0) };
        if round == 1 {
            return result.and_then(|_| other());
        }
    }
    Ok(0)
}

/// self lost
pub fn channel() -> R {
    let (sender, receiver) = std::sync::mpsc::channel();
    sender.send(leaf()).unwrap();
    receiver.recv().unwrap()
}

/// self lost
pub fn channel_as_an_iterator() -> R {
    let (sender, receiver) = std::sync::mpsc::channel();
    sender.send(leaf()).unwrap();
    for result in receiver {
        result?;
    }
    Ok(0)
}

#[derive(Debug)]
pub struct Distant;

fn distant() -> Result<u8, Distant> {
    Err(Distant)
}

/// self lost, guess self distant
pub fn joined_thread() -> Result<u8, Distant> {
    let thread = std::thread::spawn(|| distant());
    let result = thread.join().unwrap();
    result
}

/// self lost
pub fn field() -> R {
    struct Holder(R);
    let holder = Holder(leaf());
    drop(other());
    holder.0
}

/// self lost
pub fn error_in_a_field() -> R {
    let mut holder = (leaf().err(), 0);
    if let Some(fault) = holder.0.take() {
        return Err(fault);
    }
    Ok(0)
}

async fn task(first: bool) -> R {
    let result = if first { leaf() } else { other() };
    Pause(false).await;
    result
}

/// self task leaf
pub fn interleaved() -> R {
    let (mut one, mut two) = (Box::pin(task(true)), Box::pin(task(false)));
    let _ = (step(one.as_mut()), step(two.as_mut()), step(two.as_mut()));
    block_on(one)
}

/// self task leaf
pub fn moved_to_another_thread() -> R {
    let mut future = Box::pin(task(true));
    std::thread::scope(|scope| drop(scope.spawn(|| step(future.as_mut()))));
    drop(other());
    block_on(future)
}

mod untraced {
    use super::*;

    pub struct Late(bool);

    /// A constant function is not rewritten.
    pub const fn slow_leaf() -> Late {
        Late(false)
    }

    macro_rules! unread {
        ($($item:item)*) => { $($item)* };
    }

    unread! {
        impl Future for Late {
            type Output = R;

            fn poll(mut self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<R> {
                if std::mem::replace(&mut self.0, true) { Poll::Ready(Err(Fault(8))) } else { Poll::Pending }
            }
        }

        pub fn deserialize(is_untagged: bool) -> R {
            if is_untagged { deserialize_map::<u16>(0, 0).map_or(Err(Fault(8)), |_| Ok(0)) } else { deserialize_map(0, 0) }
        }

        pub fn visit_map(_: u8, access: u8) -> R<u64> {
            Ok(next_value(access)?.into())
        }

        pub fn replaces(run: fn() -> R) -> R {
            run().or(Err(Fault(8)))
        }

        pub fn attempt(_: u8) -> R {
            super::attempt(0).or(super::attempt(2)).or(Err(Fault(8)))
        }
    }
}

fn deserialize_map<T: Default>(visitor: u8, access: u8) -> R<T> {
    untraced::visit_map(visitor, access).map(|_| T::default())
}

fn next_value(_: u8) -> R {
    leaf()
}

/// self deserialize_map next_value leaf
pub fn through_what_serde_derives() -> R {
    untraced::deserialize(false)
}

/// self lost
pub fn tried_by_an_untagged_enum() -> R {
    untraced::deserialize(true)
}

async fn waits_for_untraced() -> R {
    untraced::slow_leaf().await
}

/// self waits_for_untraced
pub fn same_name_in_another_task() -> R {
    let (mut one, mut two) = (Box::pin(waits_for_untraced()), Box::pin(slow_leaf()));
    let _ = (step(one.as_mut()), step(two.as_mut()), step(two.as_mut()));
    block_on(one)
}

/// self lost
pub fn replaced_by_untraced_code() -> R {
    untraced::replaces(leaf)
}

/// self lost
pub fn retried_by_untraced_code_of_the_same_name() -> R {
    untraced::attempt(0)
}

macro_rules! or_skip {
    ($result:expr) => {
        match $result {
            Ok(it) => it,
            Err(_) => continue,
        }
    };
}

/// self other
pub fn skipped_by_a_macro() -> R {
    for _ in 0..2 {
        or_skip!(leaf());
    }
    other()
}

/// self other
pub fn after_a_caught_panic() -> R {
    let _ = std::panic::catch_unwind(|| leaf().unwrap());
    other()
}

fn replace(result: R) -> R {
    result.or(Ok::<u8, Fault>(0))?;
    other()
}

/// self replace other
pub fn argument_that_the_callee_handles() -> R {
    let result = leaf();
    replace(result)
}

fn mixed() -> impl Iterator<Item = R> {
    (0..1).map(|_| Ok(leaf()?)).filter(R::is_ok).chain([Err(Fault(4))])
}

/// self lost
pub fn filtered_and_chained_elsewhere() -> R {
    for row in mixed() {
        row?;
    }
    Ok(0)
}

mod generated {
    use super::*;

    macro_rules! replacing {
        ($name:ident) => {
            pub fn $name(number: u8) -> R {
                super::$name(number).or(Ok::<u8, Fault>(0))?;
                Err(Fault(8))
            }
        };
    }

    replacing!(attempt);
}

/// self attempt
pub fn replaced_by_a_generated_function_of_the_same_name() -> R {
    generated::attempt(0)
}


/// self lost
pub fn item_of_a_map_over_handled_items() -> R {
    Rows(1).map(|row| row.unwrap_or(3)).map(|_| None.ok_or(Fault(5))).next().unwrap()
}

fn first_of(mut rows: impl Iterator<Item = R>) -> R {
    rows.next().unwrap()
}

fn unseen(number: u8) -> R {
    Err(Fault(number))
}

/// self first_of lost
pub fn map_that_drops_an_error_and_is_passed_on() -> R {
    first_of(Rows(1).map(|row| unseen(row.unwrap_or(3))))
}

trait Fallback {
    fn with_fallback(self, fallback: fn() -> R) -> R;
}

impl Fallback for Result<u8, Fault> {
    fn with_fallback(self, fallback: fn() -> R) -> R {
        self.or_else(|_| fallback())
    }
}

/// self lost
pub fn extension_that_fails_anew() -> R {
    leaf().with_fallback(other)
}

/// self lost
pub fn map_err_that_gives_another_error() -> R {
    leaf().map_err(|first| match other() {
        Err(worse) => worse,
        Ok(_) => first,
    })
}

fn worse(first: Fault, retried: R) -> Fault {
    retried.err().unwrap_or(first)
}

/// self lost
pub fn helper_that_picks_another_error() -> R {
    match leaf() {
        Err(first) => Err(worse(first, other())),
        fine => fine,
    }
}

/// self lost
pub fn error_that_is_swapped_in_place() -> R {
    match leaf() {
        Err(mut error) => {
            drop(std::mem::replace(&mut error, Fault(6)));
            Err(error)
        }
        fine => fine,
    }
}

/// self lost
pub fn text_of_an_error_that_is_cleared() -> R {
    let mut note = String::new();
    if let Err(error) = leaf() {
        note = format!("{error:?}");
    }
    note.clear();
    Err(Fault(note.len() as u8))
}
fn handles_and_wraps() -> R<R> {
    drop(leaf());
    Ok(Err(Fault(9)))
}

/// self lost
pub fn inside_a_success_after_a_handled_failure() -> R {
    handles_and_wraps().map_err(|fault| fault)?
}

/// self lost
pub fn in_the_arm_that_was_not_taken() -> R {
    let Err(fault) = leaf() else { return fine() };
    Err(match fine() {
        Ok(code) => Fault(code),
        Err(_) => fault,
    })
}

fn refuses(_: Vec<R>) -> R {
    Err(Fault(9))
}

/// self refuses
pub fn in_a_macro_among_the_arguments() -> R {
    refuses(vec![refuses(Vec::new())])
}

// It drops the failure that it waits for, and gives one of its own.
async fn timeout<F: Future>(_: u8, future: F) -> R<R> {
    drop(future.await);
    Ok(Err(Fault(9)))
}

async fn waits_in_vain() -> R {
    match timeout(1, slow_leaf()).await {
        Ok(result) => result,
        Err(late) => Err(late),
    }
}

/// self waits_in_vain lost
pub fn under_a_timeout_that_handles_it() -> R {
    block_on(waits_in_vain())
}

async fn asks_twice() -> R {
    timeout(1, slow_leaf()).await?
}

/// self asks_twice lost
pub fn asked_out_of_a_timeout_that_handles_it() -> R {
    block_on(asks_twice())
}

mod wrapping {
    use super::*;

    pub fn attempt(number: u8) -> R<R> {
        drop(super::attempt(number));
        Ok(Err(Fault(9)))
    }
}

/// self lost
pub fn inside_the_success_of_a_namesake() -> R {
    wrapping::attempt(0)?
}

/// self lost
pub fn unwrapped_from_the_success_of_a_closure() -> R {
    let (inner, outer) = (|| leaf(), |inner: fn() -> R| R::Ok(inner().or(Err(Fault(9)))));
    outer(inner).unwrap()
}

/// self lost, guess leaf
pub fn not_even_as_a_guess() -> R {
    let (sender, receiver) = std::sync::mpsc::channel();
    sender.send(leaf()).unwrap();
    let _ = other();
    receiver.recv().unwrap()
}

/// self self leaf
pub fn first_error_after_a_fallback() -> R {
    leaf().or_else(|first| other().map_err(|_| first))
}

/// self leaf
pub fn text_of_the_first_error_after_a_fallback() -> Result<u8, String> {
    match leaf() {
        Err(first) => Ok(other().map_err(|_| format!("{first:?}"))?),
        _ => Ok(0),
    }
}

/// self lost
pub fn either_error_after_a_fallback() -> R {
    let Err(first) = leaf() else { return fine() };
    other().map_err(|second| if second.0 > 5 { second } else { first })
}

/// self lost
pub fn stored_error_after_a_fallback() -> R {
    let holder = (Fault(7), 0);
    other().map_err(|_| holder.0)
}

/// self leaf
pub fn first_error_for_a_none() -> R {
    let Err(first) = leaf() else { return fine() };
    other().ok().ok_or(first)
}

macro_rules! or_fallback {
    ($first:expr) => {{
        eprintln!("{:?}", $first);
        other()
    }};
}

/// self lost
pub fn macro_that_only_logs_the_error() -> R {
    let Err(first) = leaf() else { return fine() };
    or_fallback!(first)
}

macro_rules! or_leave {
    ($first:expr) => {
        return or_fallback!($first)
    };
}

/// self lost
pub fn macro_that_logs_the_error_and_returns() -> R {
    let Err(first) = leaf() else { return fine() };
    or_leave!(first);
}

/// self lost
pub fn handed_on_by_a_closure() -> R {
    R::Ok(leaf()).and_then(|inner| inner)
}

fn again(result: R) -> R {
    result.or(Ok::<u8, Fault>(0))?;
    other()
}

/// self again other
pub fn item_that_a_named_function_replaces() -> R {
    Ok(Rows(1).next().map(again).transpose()?.unwrap_or(0))
}

/// self leaf
pub fn first_error_out_of_a_match_after_a_fallback() -> R {
    let first = match leaf() {
        Ok(value) => return Ok(value),
        Err(first) => first,
    };
    other().map_err(|_| first)
}

/// self lost
pub fn first_error_that_an_option_keeps() -> R {
    let mut first = None;
    for number in [2, 0] {
        if let Err(fault) = attempt(number) {
            first = first.or(Some(fault));
        }
    }
    first.map_or(Ok(0), Err)
}

/// self lost
pub fn stored_error_that_is_preferred() -> R {
    let mut holder = (leaf().err(), 0);
    other().map_err(|new| match holder.0.take() {
        Some(stored) => stored,
        None => new,
    })
}

/// self lost
pub fn last_error_that_was_taken_away() -> R {
    let mut last = None;
    if let Err(fault) = leaf() {
        last = Some(fault);
    }
    last.take();
    Err(last.unwrap_or(Fault(9)))
}

/// self lost
pub fn stored_error_that_is_wrapped() -> Result<u8, Wrapped> {
    let mut holder = (leaf().err(), 0);
    let Some(error) = holder.0.take() else { return Ok(0) };
    Err(Wrapped(error))
}

/// self lost
pub fn errors_that_are_collected() -> Result<u8, Vec<Fault>> {
    let mut all = Vec::new();
    if let Err(fault) = leaf() {
        all.push(fault);
    }
    Err(all)
}

fn roll_back(cause: Fault) -> Fault {
    if let Err(worse) = other() { worse } else { cause }
}

/// self lost
pub fn rollback_that_fails_in_a_closure() -> R {
    leaf().map_err(|fault| roll_back(fault))
}

/// self lost
pub fn rollback_that_fails_by_name() -> R {
    let result = leaf();
    result.map_err(roll_back)
}

/// self lost
pub fn rollback_that_fails_in_an_arm() -> R {
    let Err(fault) = leaf() else { return fine() };
    Err(roll_back(fault))
}

fn mirror_for(fault: &Fault) -> u8 {
    fault.0
}

/// self lost
pub fn value_that_is_computed_from_a_handled_error() -> R {
    let Err(fault) = leaf() else { return fine() };
    let mirror = mirror_for(&fault);
    other().map_err(|_| Fault(mirror))
}

/// self
pub fn new_error_from_a_block_that_logs_the_old() -> R {
    let Err(fault) = leaf() else { return fine() };
    let new = {
        eprintln!("{fault:?}");
        Fault(9)
    };
    Err(new)
}

/// It is interrupted once, and then takes nothing more.
struct Full(bool);

impl std::io::Write for Full {
    fn write(&mut self, _: &[u8]) -> std::io::Result<usize> {
        if std::mem::replace(&mut self.0, true) { Ok(0) } else { Err(std::io::ErrorKind::Interrupted.into()) }
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// self lost
pub fn retried_by_the_standard_library() -> std::io::Result<usize> {
    use std::io::Write;
    let mut buffered = std::io::BufWriter::with_capacity(4, Full(false));
    buffered.write(b"abc")?;
    buffered.write(b"def")
}

/// self write
pub fn passed_on_by_the_standard_library() -> std::io::Result<usize> {
    std::io::Write::write(&mut std::io::BufWriter::with_capacity(1, Full(false)), b"abc")
}

/// Fails once, and then ends.
struct OneFault(bool);

impl Iterator for OneFault {
    type Item = R;

    fn next(&mut self) -> Option<R> {
        if std::mem::replace(&mut self.0, true) { None } else { Some(leaf()) }
    }
}

/// self first_of lost
pub fn dropped_by_a_standard_iterator() -> R {
    first_of(OneFault(false).filter(R::is_ok).chain([Err(Fault(4))]))
}

struct Session(Option<Fault>);

fn broken_session() -> Session {
    Session(leaf().err())
}

impl Session {
    fn take_fault(&mut self) -> Fault {
        self.0.take().unwrap_or(Fault(9))
    }

    fn fail(&mut self) -> Fault {
        self.take_fault()
    }

    fn diagnose(&self) -> Fault {
        match other() {
            Err(fault) => fault,
            Ok(code) => Fault(code),
        }
    }

    fn cause_or(&mut self, fault: Fault) -> Fault {
        self.0.take().unwrap_or(fault)
    }

    fn usage(&self) -> Box<dyn std::error::Error> {
        let hints = ("try again", 0);
        hints.0.into()
    }

    fn refusal(&self, code: u8) -> Fault {
        let mut fault = Fault(code);
        fault.0 += 1;
        fault
    }
}

/// self lost
pub fn stored_error_that_a_method_hands_back() -> R {
    Err(broken_session().fail())
}

/// self lost
pub fn handed_back_and_wrapped_later() -> Result<u8, Wrapped> {
    let fault = Session(None).diagnose();
    drop(leaf());
    None.ok_or(Wrapped(fault))
}

/// self
pub fn new_error_that_a_method_makes() -> R {
    let mut session = broken_session();
    eprintln!("{:?}", session.fail());
    Err(session.refusal(1))
}

/// self lost
pub fn handed_back_into_a_macro() -> R {
    bail!("{:?}", broken_session().fail());
}

/// self lost
pub fn handed_back_in_place_of_another() -> R {
    let mut session = broken_session();
    other().map_err(|_| session.fail())
}

/// self other
pub fn replaced_by_what_a_method_makes() -> R {
    let session = broken_session();
    other().map_err(|_| session.refusal(1))
}

/// self lost
pub fn handed_back_in_place_of_an_argument() -> R {
    let mut session = broken_session();
    other().map_err(|fault| session.cause_or(fault))
}

/// self lost
pub fn handed_back_for_a_none() -> R {
    let mut session = broken_session();
    other().ok().ok_or_else(|| session.fail())
}

/// self
pub fn new_error_that_is_made_from_a_field() -> Result<u8, Box<dyn std::error::Error>> {
    let session = broken_session();
    let error = session.usage();
    Err(error)
}

macro_rules! as_it_is {
    ($value:expr) => { $value };
}

fn under_either_condition(result: R) -> Fault {
    let fault = result.unwrap_err();
    #[cfg(unix)]
    as_it_is! { fault }
    #[cfg(not(unix))]
    as_it_is! { fault }
}

/// self lost
pub fn handed_back_and_kept_under_any_name() -> Result<u8, Wrapped> {
    let found = { broken_session().fail() };
    let again = found;
    Err(Wrapped(again))
}

/// self lost
pub fn handed_back_and_kept_in_place_of_another() -> R {
    let found = broken_session().fail();
    other().map_err(|_| found)
}

/// self lost
pub fn handed_back_and_kept_for_a_macro() -> R {
    let found = broken_session().fail();
    bail!("{found:?}");
}

/// self other
pub fn replaced_by_a_new_error_that_was_kept() -> R {
    let made = broken_session().refusal(1);
    other().map_err(|_| made)
}

/// Each case has a type of its own, since an iterator that mixes one casts doubt on it everywhere.
macro_rules! failing_rows {
    ($($name:ident)*) => {$(
        struct $name;

        impl Iterator for $name {
            type Item = R;

            fn next(&mut self) -> Option<R> {
                Some(leaf())
            }
        }
    )*};
}

failing_rows!(Filtered Boxed Gathered Flattened Unmixed);

fn first_failure(rows: impl Iterator<Item = R>) -> R {
    let all: R<Vec<u8>> = rows.collect();
    Ok(all?[0])
}

/// self first_of lost
pub fn dropped_by_an_iterator_that_then_ends() -> R {
    first_of(Filtered.take(1).filter(R::is_ok).chain([Err(Fault(4))]))
}

fn boxed_rows() -> Box<dyn Iterator<Item = R>> {
    Box::new(Iterator::chain(Boxed.take_while(R::is_ok), [Err(Fault(4))]))
}

/// self lost
pub fn dropped_by_a_boxed_iterator() -> R {
    for row in boxed_rows() {
        row?;
    }
    Ok(0)
}

/// self first_failure lost
pub fn dropped_before_collecting() -> R {
    first_failure(Gathered.take(1).skip(1).chain([Err(Fault(4))]))
}

/// self first_of lost
pub fn exchanged_by_a_flat_map() -> R {
    let stored = vec![Err(Fault(4))];
    first_of(Flattened.flat_map(move |_| stored.clone()))
}

/// self first_of lost
pub fn exchanged_by_a_map_that_ignores_its_item() -> R {
    let stored = Err(Fault(4));
    first_of(Unmixed.map(move |_| stored.clone()))
}

/// self first_of lost
pub fn exchanged_for_the_other_half_of_a_zip() -> R {
    first_of(Unmixed.zip([Err(Fault(4))]).map(|(_row, stored)| stored))
}

/// self first_of lost
pub fn exchanged_by_a_map_with_a_fallback() -> R {
    let stored = Err(Fault(4));
    first_of(Unmixed.map(move |row| row.or(stored.clone())))
}

struct Upload {
    last_error: String,
}

type Problem = Fault;

impl Upload {
    fn failed() -> Self {
        Self { last_error: format!("{:?}", leaf()) }
    }

    fn why(&self) -> String {
        self.last_error.clone()
    }

    fn explanation(&self) -> String {
        format!("upload: {}", self.last_error)
    }
}

impl Session {
    fn problem(&mut self) -> Problem {
        self.0.take().unwrap_or(Fault(9))
    }
}

/// self lost
pub fn stored_text_that_a_method_hands_back() -> Result<u8, String> {
    Err(Upload::failed().why())
}

/// self lost
pub fn stored_text_that_a_method_formats() -> Result<u8, String> {
    Err(Upload::failed().explanation())
}

/// self lost
pub fn made_from_a_stored_text() -> Result<u8, String> {
    let upload = Upload::failed();
    Err(upload.last_error.to_string())
}

/// self lost
pub fn handed_back_under_an_alias() -> R {
    Err(broken_session().problem())
}

struct Tally {
    name: String,
    errors: u8,
}

impl Tally {
    fn name(&self) -> String {
        self.name.clone()
    }
}

/// self
pub fn new_text_that_is_made_from_fields() -> Result<u8, String> {
    eprintln!("{}", Upload::failed().why());
    let tally = Tally { name: "upload".into(), errors: 2 };
    Err(format!("{}: {}", tally.name(), tally.errors))
}

struct Parsed(Option<Fault>);

impl From<Parsed> for R {
    fn from(parsed: Parsed) -> R {
        parsed.0.map_or(Ok(0), Err)
    }
}

/// self lost
pub fn converted_from_a_type_that_is_no_result() -> R {
    std::convert::identity(Parsed(leaf().err())).into()
}

fn stored_rows() -> std::array::IntoIter<R, 1> {
    [Err(Fault(4))].into_iter()
}

struct Renamed;

type Alias = Renamed;

impl Iterator for Alias {
    type Item = R;

    fn next(&mut self) -> Option<R> {
        Some(leaf())
    }
}

/// self first_of lost
pub fn dropped_by_a_chain_over_an_alias() -> R {
    first_of(Renamed.take_while(R::is_ok).chain(stored_rows()))
}

/// self first_of lost
pub fn exchanged_for_the_first_half_of_a_zip() -> R {
    first_of(stored_rows().zip(Unmixed).map(|pair| pair.0))
}

/// self first_of lost
pub fn exchanged_by_a_map_that_reads_its_item() -> R {
    let mut stored = vec![Err(Fault(4))];
    first_of(Unmixed.map(move |row| {
        drop(row);
        stored.remove(0)
    }))
}

/// self first_of lost
pub fn exchanged_by_a_scan() -> R {
    first_of(Unmixed.scan(vec![Err(Fault(4))], |stored, _| stored.pop()))
}

/// self first_failure lost
pub fn handled_in_the_test_of_a_filter() -> R {
    first_failure(stored_rows().filter(|_| Unmixed.next().is_some()))
}

/// self self lost
pub fn gathered_before_a_closure_asks_for_them() -> R<Vec<u8>> {
    let rows: Vec<R> = stored_rows().chain(Filtered.take(1)).collect();
    let more: Vec<R> = Unmixed.take(1).collect();
    rows.into_iter().map(|row| Ok(row? + more.len() as u8)).collect()
}

/// self self lost
pub fn handled_by_a_closure_before_its_next_item() -> R<Vec<u8>> {
    let rows = [Ok(0), Err(Fault(4))];
    rows.into_iter().map(|row| Ok(row? + Unmixed.take(1).count() as u8)).collect()
}

/// self self lost
pub fn handled_by_a_loop_before_its_next_item() -> R {
    for row in [Ok(0), Err(Fault(4))].into_iter().map(|row| row.map(|it| it + 1)) {
        row?;
        Unmixed.next();
    }
    Ok(0)
}

/// self lost
pub fn panics_after_a_loop_has_handled_another_iterators_failure() -> R {
    let numbers = [Ok(0_u8), Err(Fault(4))].into_iter().map(|row| row.unwrap());
    for _ in numbers {
        Unmixed.any(|row| row.is_err());
    }
    Ok(0)
}

/// self lost
pub fn panics_after_a_loop_has_handled_a_closures_failure() -> R {
    let rows = [Ok(0_u8), Err(Fault(4))].into_iter().filter(|_| true);
    for _ in rows.map(|row| row.unwrap()) {
        (0..1).map(|_| leaf()).any(|row| row.is_err());
    }
    Ok(0)
}

/// self self lost
pub fn handled_in_a_closure_of_a_fold_before_its_next_item() -> R {
    [Ok(0), Err(Fault(4))].into_iter().try_fold(0, |_, row| {
        let number = row?;
        (0..1).map(|_| leaf()).any(|row| row.is_err());
        Ok(number)
    })
}

/// self self lost
pub fn panics_after_a_loop_over_a_reversed_map_has_handled_a_closures_failure() -> R {
    let rows = [Err(Fault(4)), Ok(0_u8)];
    for _ in rows.into_iter().map(|row| row.map(|it| it + 1)).rev().map(|row| row.unwrap()) {
        (0..1).map(|_| leaf()).any(|row| row.is_err());
    }
    Ok(0)
}

/// self first_of self self other
pub fn read_ahead_by_the_closure_of_from_fn() -> R {
    let mut rows = [true, false].into_iter().map(|it| if it { other() } else { leaf() }).peekable();
    first_of(std::iter::from_fn(move || {
        let row = rows.next();
        rows.peek();
        row
    }))
}

fn overwrite(result: &mut R) {
    *result = other();
}

/// self self lost
pub fn replaced_in_a_closure_through_a_reference() -> R {
    Unmixed.try_fold(0, |_, mut row| {
        overwrite(&mut row);
        Ok(row? + 1)
    })
}

struct Zipped;

impl Iterator for Zipped {
    type Item = R;

    fn next(&mut self) -> Option<R> {
        Some(leaf())
    }
}

/// self first_of lost
pub fn exchanged_for_a_copy_of_a_stored_one() -> R {
    first_of(Zipped.zip(&[Err(Fault(4))]).map(|(_, stored)| stored).cloned())
}

fn first_number(numbers: impl Iterator<Item = Result<u8, std::num::ParseIntError>>) -> R {
    let all: Result<Vec<u8>, _> = numbers.collect();
    Ok(all.map_err(|it| Fault(it.to_string().len() as u8))?[0])
}

/// self first_number lost
pub fn dropped_before_a_function_that_fails_otherwise() -> R {
    let words = Unmixed.take(1).flatten().map(|_| "1").chain(["x"]);
    first_number(words.map(str::parse))
}

struct Refusals;

impl Iterator for Refusals {
    type Item = std::io::Result<&'static str>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(Err(std::io::ErrorKind::Other.into()))
    }
}

fn contents(files: impl Iterator<Item = std::io::Result<String>>) -> std::io::Result<String> {
    files.collect()
}

/// self contents lost
pub fn dropped_before_a_function_that_fails_alike() -> std::io::Result<String> {
    contents(Refusals.map_while(Result::ok).chain(["/no/such/file"]).map(std::fs::read_to_string))
}

struct Spare(u8);

impl Spare {
    fn after(fault: &Fault) -> Self {
        Self(fault.0)
    }

    fn downcast(self) -> R {
        other()
    }
}

/// self downcast other
pub fn a_downcast_that_fails_anew() -> R {
    let Err(fault) = leaf() else { return Ok(0) };
    let fallback = Spare::after(&fault);
    fallback.downcast()
}

// This comes last, since it casts doubt on every iterator.
trait Source: Iterator<Item = R> {}

impl Source for Unmixed {}

/// self first_of lost
pub fn dropped_by_a_chain_over_a_boxed_subtrait() -> R {
    let rows: Box<dyn Source> = Box::new(Unmixed);
    first_of(rows.take_while(R::is_ok).chain(stored_rows()))
}
