//! Serves the users in a folder on a loopback port, and logs JSON to standard output. From the
//! package's folder:
//!
//! ```sh
//! cargo run -- sample 3000
//! curl -i localhost:3000/users/1            # 200
//! curl -i localhost:3000/users/9            # 404
//! curl -i localhost:3000/users/1/greeting   # 500, unless the service has GREETING=Hello
//! ```
//!
//! Rename the folder to take the source down: user 1 is still served, and user 2 gets a 503.

use std::net::Ipv4Addr;
use std::process::ExitCode;
use std::{env, io};

use errframe::{Annotate, Context, Maybe, exit_code, traced};
use tokio::net::TcpListener;
use users::{Folder, Settings};

fn main() -> ExitCode {
    tracing::subscriber::set_global_default(users::json_log(io::stdout)).expect("it is set once");
    exit_code(serve())
}

#[traced]
#[tokio::main]
async fn serve() -> Maybe {
    const USAGE: &str = "run `serve-users FOLDER PORT`; port 0 takes any that is free";
    let mut arguments = env::args_os().skip(1);
    let folder = arguments.next().context("no folder is given").with_help(USAGE)?;
    let port = arguments.next().context("no port is given").with_help(USAGE)?;
    let port: u16 = port.to_string_lossy().parse().context("bad port").with_help(USAGE)?;

    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .await
        .with_context(|| format!("cannot listen on port {port}"))?;
    tracing::info!(address = %listener.local_addr()?, "listening");

    let settings = Settings { greeting: env::var("GREETING").ok(), ..Settings::default() };
    Ok(axum::serve(listener, users::router(Folder(folder.into()), settings)).await?)
}
