/// self leaf
pub fn question() -> R {
    Ok(fine()? + leaf()?)
}

/// self leaf
pub fn returned() -> R {
    if fine().is_ok() {
        return leaf();
    }
    other()
}

/// self leaf
pub fn broken_out() -> R {
    'outer: loop {
        loop {
            break 'outer unsafe { leaf() };
        }
    }
}

/// self
pub fn from_the_standard_library() -> std::io::Result<String> {
    std::fs::read_to_string("/no/such/file")
}

/// self leaf
pub fn converted() -> Result<u8, Wrapped> {
    Ok(leaf()?)
}

/// self leaf
pub fn mapped() -> Result<u8, String> {
    leaf().map(|it| it + 1).inspect_err(|_| drop(other())).map_err(|it| format!("{it:?}"))
}

trait Explain<T> {
    fn context(self, text: &str) -> Result<T, String>;
}

impl<T> Explain<T> for R<T> {
    fn context(self, text: &str) -> Result<T, String> {
        self.map_err(|_| text.into())
    }
}

/// self leaf
pub fn with_a_context() -> Result<u8, String> {
    Ok(leaf().context("reading")?)
}

/// self leaf
pub fn matched() -> Result<u8, Wrapped> {
    match leaf() {
        Ok(it) => Ok(it),
        Err(fault) if other().is_ok() => Err(Wrapped(fault)),
        Err(Fault(code)) => {
            drop(other());
            let changed = Fault(code + 1);
            Err(Wrapped(changed))
        }
    }
}

/// self leaf
pub fn if_let() -> Result<u8, String> {
    if let Err(fault) = leaf() {
        return Err(format!("no: {fault:?}"));
    }
    Ok(0)
}

/// self leaf
pub fn let_else() -> R {
    let Err(fault) = leaf() else { return other() };
    Err(fault)
}

/// self leaf
pub fn let_else_on_a_variable() -> R {
    let result = leaf();
    let Ok(it) = result else { return Err(result.unwrap_err()) };
    Ok(it)
}

/// self leaf
pub fn held() -> R {
    let result = leaf();
    for _ in 0..300_000 {
        let _ = other();
    }
    result
}

/// self leaf
pub fn held_from_a_branch() -> R {
    let result = match fine() {
        Ok(_) => leaf(),
        Err(fault) => Err(fault),
    };
    let _second = other();
    Ok(result?)
}

/// self leaf
pub fn assigned() -> R {
    let mut result = other();
    if result.is_err() {
        result = leaf();
    }
    result
}

/// self leaf
pub fn last_of_several() -> R {
    let mut last = None;
    for attempt in [other, leaf] {
        match attempt() {
            Ok(it) => return Ok(it),
            Err(fault) => last = Some(fault),
        }
    }
    Err(last.unwrap())
}

async fn waits() -> R {
    let future = slow_leaf();
    Ok(future.await? + 1)
}

fn boxed() -> Pin<Box<dyn Future<Output = R> + Send>> {
    Box::pin(async { waits().await })
}

/// self self boxed waits slow_leaf
pub fn awaited() -> R {
    block_on(async { boxed().await })
}

struct ByHand;

impl Future for ByHand {
    type Output = R;

    fn poll(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<Self::Output> {
        std::task::ready!(poll_inner())?;
        Poll::Pending
    }
}

fn poll_inner() -> Poll<R> {
    poll_innermost()?.map(Ok)
}

fn poll_innermost() -> Poll<R> {
    Poll::Ready(leaf())
}

/// self poll poll_inner poll_innermost leaf
pub fn polled() -> R {
    block_on(ByHand)
}

/// self next leaf
pub fn looped() -> R {
    for row in Rows(0) {
        row?;
    }
    Ok(0)
}

/// self next leaf
pub fn enumerated() -> R {
    for (_, row) in Rows(0).enumerate() {
        let _ = row.map_err(|it| it)?;
    }
    Ok(0)
}

fn first(rows: &mut Rows) -> Option<R> {
    rows.next().map(|row| row.map_err(|it| it))
}

/// self first first next leaf
pub fn while_let() -> R {
    let mut rows = Rows(0);
    while let Some(row) = first(&mut rows) {
        row?;
    }
    Ok(0)
}

/// self next leaf
pub fn transposed() -> R<Option<u8>> {
    Rows(1).next().transpose()
}

/// self next leaf
pub fn taken_from_an_option() -> R {
    match Rows(1).next() {
        Some(Err(fault)) => Err(fault),
        _ => Ok(0),
    }
}

/// self next leaf
pub fn collected() -> R<Vec<u8>> {
    Rows(0).collect()
}

/// self self leaf
pub fn collected_from_a_closure() -> R<Vec<u8>> {
    (0..3).map(|it| if it < 2 { fine() } else { leaf() }).collect()
}

fn takes(_: u8) -> R {
    leaf()
}

/// self takes leaf
pub fn summed() -> R {
    let all = (0..3).map(takes);
    all.sum()
}

/// self self leaf
pub fn tried_for_each() -> R<()> {
    (0..3).try_for_each(|_| {
        leaf()?;
        Ok(())
    })
}

/// self self leaf
pub fn chained() -> R {
    fine().and_then(|_| leaf()).and_then(|_| other())
}

/// self takes leaf
pub fn chained_to_a_function() -> R {
    fine().and_then(takes)
}

/// self self leaf
pub fn not_recovered() -> R {
    let result = leaf();
    result.or_else(|fault| if fault.0 == 9 { Ok(0) } else { Err(fault) })
}

fn twice<T>(run: impl Fn() -> T) -> T {
    run();
    run()
}

/// self twice self leaf
pub fn through_a_callback() -> R {
    twice(|| leaf())
}

fn bails() -> R {
    bail!("no");
}

/// self bails
pub fn bailed() -> R {
    bails()
}

/// self leaf
pub fn bailed_with_the_error() -> R {
    match leaf() {
        Ok(it) => Ok(it),
        Err(fault) => bail!("no: {fault:?}"),
    }
}

macro_rules! attempt {
    ($result:expr) => {
        match $result {
            Ok(it) => it,
            Err(fault) => return Err(fault),
        }
    };
}

/// self leaf
pub fn through_a_macro() -> R {
    let one = attempt!(fine());
    Ok(one + attempt!(leaf()))
}

/// self leaf
pub fn old_spelling() -> R {
    Ok(r#try!(leaf()))
}

/// self leaf
pub fn in_an_argument_of_a_macro() -> R {
    println!("{}", leaf()?);
    Ok(0)
}

/// self leaf
pub fn in_an_assertion() -> R {
    assert!(leaf()? > 1);
    Ok(0)
}

impl std::str::FromStr for Fault {
    type Err = Fault;

    fn from_str(_: &str) -> R<Self> {
        leaf().map(Fault)
    }
}

/// self from_str leaf
pub fn parsed() -> R<Fault> {
    "1".parse()
}

use crate::leaf as renamed;

/// self leaf
pub fn under_another_name() -> R {
    renamed()
}

macro_rules! counted {
    ($($statements:tt)*) => {
        let depth = 1;
        $($statements)*
    };
}

/// self leaf
pub fn first_of_a_pair() -> R {
    counted! {
        let result = leaf();
    }
    match (result, other()) {
        (Ok(it), Ok(_)) => Ok(it),
        (Err(fault), _) | (_, Err(fault)) => Err(fault),
    }
}

/// self other
pub fn second_of_a_pair() -> R {
    match (fine(), other()) {
        (Err(fault), _) | (_, Err(fault)) => Err(fault),
        _ => Ok(0),
    }
}

fn finish(spare: R, result: R) -> R {
    if spare.is_ok() { spare } else { result }
}

/// self leaf
pub fn given_back_by_a_callee() -> R {
    match (leaf(), other()) {
        (Err(fault), Err(spare)) => finish(Err(spare), Err(fault)),
        _ => Ok(0),
    }
}

macro_rules! calling {
    ($name:ident $callee:ident) => {
        fn $name() -> R {
            $callee()
        }
    };
}

calling!(calls leaf);

/// self calls leaf
pub fn callee_named_by_a_macro() -> R {
    calls()
}

fn numbers() -> impl Iterator<Item = R> {
    (0..3).map(|it| takes(it))
}

/// self numbers takes leaf
pub fn from_an_iterator_that_is_returned() -> R {
    for number in numbers() {
        number?;
    }
    Ok(0)
}

/// self numbers takes leaf
pub fn collected_from_an_iterator_that_is_returned() -> R<Vec<u8>> {
    numbers().collect()
}

impl Fault {
    fn downcast(self) -> Result<u8, Self> {
        if self.0 == 9 { Ok(0) } else { Err(self) }
    }
}

/// self leaf
pub fn not_downcast() -> R {
    match leaf() {
        Ok(it) => Ok(it),
        Err(fault) => match fault.downcast() {
            Ok(it) => Ok(it),
            Err(fault) => Err(fault),
        },
    }
}

struct Inner;
struct Outer(Inner);

macro_rules! methods {
    ($($visibility:vis $name:ident: $type:ty),*) => {
        impl Inner {
            $($visibility fn $name(&self) -> R<$type> {
                Ok(leaf()?.into())
            })*
        }

        impl Outer {
            $($visibility fn $name(&self) -> R<$type> {
                self.0.$name()
            })*
        }
    };
}

methods!(pub short: u16, long: u64);

/// self long long leaf
pub fn made_by_a_macro() -> R<u64> {
    Outer(Inner).long()
}

macro_rules! try_opt {
    ($option:expr) => {
        match $option {
            Some(value) => value,
            None => return None,
        }
    };
}

fn second(rows: &mut Rows) -> Option<R> {
    match try_opt!(rows.next()) {
        Ok(row) => Some(Ok(row)),
        Err(fault) => Some(Err(fault)),
    }
}

/// self second next leaf
pub fn through_a_macro_for_options() -> R {
    second(&mut Rows(1)).unwrap()
}

fn sum() -> R {
    leaf()
}

/// self sum leaf
pub fn from_a_function_named_as_an_iterators_method() -> R {
    sum()
}

/// self leaf
pub fn appended_to_a_message() -> Result<u8, String> {
    let start = String::from("reading: ");
    match leaf() {
        Ok(value) => Ok(value),
        Err(fault) => {
            let mut message = start;
            message.push_str(&format!("{fault:?}"));
            Err(message)
        }
    }
}

// The runtime knows this type by its name.
mod tokio {
    pub mod time {
        pub mod timeout {
            use crate::*;

            pub struct Timeout<F>(Pin<Box<F>>);

            pub fn timeout<F: Future>(_: u8, future: F) -> Timeout<F> {
                Timeout(Box::pin(future))
            }

            impl<F: Future> Future for Timeout<F> {
                type Output = R<F::Output>;

                fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
                    if let Poll::Ready(output) = self.0.as_mut().poll(context) {
                        return Poll::Ready(Ok(output));
                    }
                    Poll::Pending
                }
            }
        }
    }
}
use tokio::time::timeout::timeout;

async fn timeout_at<F: Future<Output = R>>(_: u8, future: F) -> R {
    future.await
}

/// self self timeout_at slow_leaf
pub fn out_of_a_home_made_timeout() -> R {
    let waiting = async { timeout_at(1, slow_leaf()).await };
    block_on(waiting)
}

async fn in_time() -> Result<u8, String> {
    let first = timeout(1, async { fine() }).await.context("too slow")?;
    first.context("first")?;
    timeout(1, slow_leaf()).await.context("too slow")?.context("second")
}

/// self in_time slow_leaf
pub fn under_a_timeout_with_a_context() -> Result<u8, String> {
    block_on(in_time())
}

impl Outer {
    fn expect(&self, _: char) -> R {
        leaf()
    }

    fn pair(&self) -> R {
        Ok(self.expect('=')? + 1)
    }
}

/// self pair expect leaf
pub fn from_a_parsers_expect() -> R {
    Outer(Inner).pair()
}

async fn waits_a_while() -> R {
    match timeout(1, slow_leaf()).await {
        Ok(result) => result,
        Err(late) => Err(late),
    }
}

async fn waits_and_wraps() -> Result<u8, Wrapped> {
    match timeout(1, waits_a_while()).await {
        Ok(Ok(value)) => Ok(value),
        Ok(Err(fault)) => Err(Wrapped(fault)),
        Err(_) => Ok(0),
    }
}

/// self waits_and_wraps waits_a_while slow_leaf
pub fn under_a_timeout_that_is_matched() -> Result<u8, Wrapped> {
    block_on(waits_and_wraps())
}

async fn retries_in_time() -> R {
    for attempt in 0..2 {
        match timeout(1, slow_leaf()).await {
            Ok(Err(fault)) if attempt == 1 => return Err(fault),
            _ => {}
        }
    }
    Ok(0)
}

/// self retries_in_time slow_leaf
pub fn under_a_timeout_that_is_retried() -> R {
    block_on(retries_in_time())
}

/// self next leaf
pub fn in_an_item_that_must_be_there() -> R {
    Rows(1).next().ok_or(Fault(0))?
}

/// self leaf
pub fn panics_and_is_caught_and_resumed() -> R {
    match std::panic::catch_unwind(|| leaf().unwrap()) {
        Ok(value) => Ok(value),
        Err(panic) => std::panic::resume_unwind(panic),
    }
}

/// self leaf
pub fn out_of_a_match_in_a_retry_loop() -> R {
    for round in 0.. {
        let last = match if round == 0 { other() } else { leaf() } {
            Ok(value) => return Ok(value),
            Err(fault) => fault,
        };
        if round == 1 {
            return Err(last);
        }
    }
    Ok(0)
}

/// self leaf
pub fn past_a_cleanup_that_fails_too() -> R {
    leaf().map_err(|fault| {
        if let Err(worse) = other() {
            eprintln!("{worse:?}");
        }
        fault
    })
}

fn annotate(fault: Fault) -> Fault {
    fine().map_or(Fault(0), |_| fault)
}

/// self leaf
pub fn through_helpers_that_do_not_fail() -> R {
    let Err(fault) = leaf().map_err(annotate) else { return fine() };
    drop(other());
    Err(annotate(fault))
}

/// self leaf
pub fn out_of_an_option_of_the_last_error() -> R {
    let mut last = None;
    if let Err(fault) = leaf() {
        last = Some(fault);
    }
    last.map_or(Ok(0), Err)
}

fn with_number(_: u8) -> R {
    leaf()
}

/// self with_number leaf
pub fn under_map_and_unwrap_or() -> R {
    Some(1).map(with_number).unwrap_or(Ok(0))
}

/// self with_number leaf
pub fn under_map_or() -> R {
    Some(1).map_or(Ok(0), with_number)
}

/// self self leaf
pub fn under_then() -> R<Option<u8>> {
    true.then(|| leaf()).transpose()
}

/// self leaf
pub fn as_the_text_of_a_result() -> Result<u8, String> {
    let result = leaf();
    Err(format!("{result:?}"))
}

/// self boxed_leaf leaf
pub fn out_of_a_downcast() -> Result<u8, Wrapped> {
    fn boxed_leaf() -> Result<u8, Box<dyn std::any::Any>> {
        leaf().map_err(|fault| Box::new(fault) as _)
    }
    let Err(any) = boxed_leaf() else { return Ok(0) };
    match any.downcast::<Fault>() {
        Ok(own) => Err(Wrapped(*own)),
        Err(_) => Ok(0),
    }
}

/// self leaf
pub fn out_of_a_result_into_an_option() -> R {
    let result = leaf();
    let last = result.err();
    Err(last.unwrap())
}

/// self leaf
pub fn past_a_condition_that_logs_the_error() -> R {
    leaf().map_err(|fault| {
        if fine().is_ok() {
            eprintln!("{fault:?}");
        }
        fault
    })
}

fn missing() -> Fault {
    Fault(4)
}

macro_rules! getter {
    ($name:ident) => {
        fn $name(table: &std::sync::Mutex<Vec<u8>>) -> R {
            match table.lock().unwrap().first().ok_or_else(|| missing())? {
                _ if table.try_lock().is_err() => leaf(),
                _ => other(),
            }
        }
    };
}

getter!(first_while_locked);

/// self first_while_locked leaf
pub fn through_a_generated_function_that_holds_a_temporary() -> R {
    first_while_locked(&vec![1].into())
}

fn first_of(mut rows: impl Iterator<Item = R>) -> R {
    rows.next().unwrap()
}

/// self first_of next leaf
pub fn through_a_boxed_iterator() -> R {
    let rows: Box<dyn Iterator<Item = R>> = Box::new(Rows(0).skip(1));
    first_of(rows)
}

/// self next leaf
pub fn through_a_chain_that_drops_nothing() -> R {
    for row in std::iter::once(Ok(0)).chain(Rows(0)).chain(Rows(0)) {
        row?;
    }
    Ok(0)
}

/// self first_of next leaf
pub fn beside_a_flatten_that_gives_no_results() -> R {
    assert_eq!(Rows(0).take(3).flatten().chain(Some(Some(1)).flatten()).count(), 2);
    first_of(Rows(1))
}

#[derive(Debug)]
pub struct Report(Fault);

impl Report {
    fn downcast(self) -> Result<u8, Self> {
        self.0.downcast().map_err(Report)
    }
}

/// self leaf
pub fn not_downcast_by_a_wrapper() -> Result<u8, Report> {
    let Err(report) = leaf().map_err(Report) else { return Ok(0) };
    report.downcast()
}

/// self self next leaf
pub fn through_a_closure_that_asks_its_item() -> R<Vec<u8>> {
    Rows(0).map(|row| Ok(row? + 1)).collect()
}

/// self self self next leaf
pub fn through_two_closures_that_change_their_items() -> Result<Vec<u8>, Wrapped> {
    let numbered = Rows(0).enumerate().map(|(_, row)| row.and_then(|_| fine()));
    numbered.map(|row| row.map_err(Wrapped::from)).collect()
}

/// self first_of self next leaf
pub fn through_a_closure_whose_error_is_called_err() -> R {
    first_of(Rows(1).map(|row| row.map_err(|err| err)))
}

/// self self next leaf
pub fn through_a_fold_that_asks_its_item() -> R {
    Rows(0).try_fold(0, |sum, row| Ok(sum + row?))
}

/// self first_of next leaf
pub fn through_a_filter_that_handles_a_failure() -> R {
    first_of(Rows(1).inspect(|_| drop(other())))
}

fn mapped_rows() -> impl Iterator<Item = R> {
    (0..2).map(|_| leaf())
}

/// self first_of self mapped_rows leaf
pub fn through_a_closure_over_the_closure_of_another_function() -> R {
    first_of(mapped_rows().map(|row| row.and_then(|_| fine())))
}

/// self self mapped_rows leaf
pub fn through_a_fold_over_the_closure_of_another_function() -> R {
    mapped_rows().try_fold(0, |sum, row| Ok(sum + row?))
}

/// self first_of next leaf
pub fn through_a_closure_over_items_that_were_numbered_earlier() -> R {
    let numbered = Rows(0).enumerate();
    first_of(numbered.skip(1).map(|(index, row)| row.map(|it| it + index as u8)))
}

/// self first_of next leaf
pub fn through_a_closure_over_a_zip_with_a_range() -> R {
    first_of(Rows(1).zip(1..).map(|(row, line)| row.map(|it| it + line)))
}

/// self next leaf
pub fn through_a_loop_over_a_range_with_a_zip() -> R {
    for (_, row) in (1..).zip(Rows(0)) {
        row?;
    }
    Ok(0)
}

/// self first_of self self other
pub fn from_a_closure_that_fails_anew_after_another_iterator() -> R {
    let rows = [Err(Fault(4))].into_iter().map(|row: R| row.or_else(|_| other()));
    Rows(1).next();
    first_of(rows)
}

/// self next leaf
pub fn panics_in_the_closure_of_a_flat_map() -> R {
    Ok(Rows(0).flat_map(|row| 0..row.unwrap()).sum())
}

/// self first_of self lost, guess next leaf
pub fn as_a_guess_through_a_closure_over_a_box() -> Result<u8, Wrapped> {
    fn first_of(rows: impl Iterator<Item = Result<u8, Wrapped>>) -> Result<u8, Wrapped> {
        for row in rows {
            row?;
        }
        Ok(0)
    }
    let rows: Box<dyn Iterator<Item = R>> = Box::new(Rows(0));
    first_of(rows.map(|row| Ok(row? + 1)))
}

macro_rules! sum_of {
    ($($rows:tt)*) => {
        fn sum_and_leaf() -> R {
            let sum: u8 = $($rows)*.map(|row| row.unwrap()).sum();
            Ok(sum + leaf()?)
        }
    };
}

sum_of!(Rows(0).take(1));

/// self sum_and_leaf leaf
pub fn beside_a_closure_over_a_repetition() -> R {
    sum_and_leaf()
}

struct Iter;

impl Iterator for Iter {
    type Item = R;

    fn next(&mut self) -> Option<R> {
        Some(leaf())
    }
}

/// self first_of next leaf
pub fn beside_a_flat_map_over_a_namesake() -> R {
    [[1]].iter().flat_map(|row| row.map(R::Ok)).sum::<R>()?;
    first_of(Iter)
}

// This comes last, since it casts doubt on every iterator whose type is not seen.
/// self next leaf
pub fn in_a_loop_beside_a_chain_that_hides_its_type() -> R {
    let boxed: Box<dyn Iterator<Item = R>> = Box::new(std::iter::empty());
    first_of(boxed.chain([Ok(1)]))?;
    for row in Rows(0) {
        row?;
    }
    Ok(0)
}
