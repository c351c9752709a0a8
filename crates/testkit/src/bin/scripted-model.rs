//! The scripted model as a process: prints its base URL, and serves until standard input closes.

use signalbox_testkit::ScriptedModel;

#[tokio::main(flavor = "current_thread")]
async fn main() -> std::io::Result<()> {
    let model = ScriptedModel::start().await;
    println!("{}", model.base_url());
    tokio::io::copy(&mut tokio::io::stdin(), &mut tokio::io::sink()).await.map(drop)
}
