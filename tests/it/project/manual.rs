use clap::CommandFactory;

use crate::support::Sandbox;

#[test]
fn the_overview_shows_every_subcommand_with_an_example_that_parses() {
    let overview = Sandbox::empty().sh("firegate --help").says("Arm a scope and check it:").stdout;
    for command in firegate::cli::Cli::command().get_subcommands() {
        let start = format!("firegate {}", command.get_name());
        let example = overview.lines().find_map(|line| {
            Some(&line[line.find(&start)?..]).filter(|_| line.starts_with("     "))
        });
        let words =
            shlex::split(example.unwrap_or_else(|| panic!("no example for {start}"))).unwrap();
        let words =
            words.iter().take_while(|word| !["<", ">", ">>", "|", "&&"].contains(&word.as_str()));
        firegate::cli::Cli::command()
            .try_get_matches_from(words)
            .unwrap_or_else(|error| panic!("{start}: {error}"));
    }
}

#[test]
fn bash_completes_a_subcommand_and_its_options() {
    let complete = "source <(firegate completions bash)
        COMP_WORDS=(firegate scope-arm --from)
        COMP_CWORD=2
        _firegate firegate --from scope-arm
        echo \"${COMPREPLY[@]}\"";
    assert_eq!(Sandbox::empty().sh(complete).stdout, "--from-description --from-plan\n");
}

#[test]
fn there_is_a_man_page_for_each_subcommand() {
    let sandbox = Sandbox::empty();
    sandbox.sh("firegate man").says(".TH firegate 1").says("diff\\-verify");
    sandbox.sh("firegate man --dir man; cat man/firegate-scope-arm.1").says("from\\-description");
}

#[test]
fn the_short_help_fits_a_screen_and_names_real_commands() {
    let sandbox = Sandbox::empty();
    let help = sandbox.sh("firegate -h").says("A fire is").stdout;
    assert!(help.lines().count() <= 23 && help.lines().all(|line| line.len() <= 80), "{help}");
    let commands: Vec<_> =
        help.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).collect();
    assert!(commands.len() > 5);
    commands.iter().for_each(|command| drop(sandbox.sh(&format!("firegate {command} --help"))));
    sandbox.run("firegate").exits(2).complains("A fire is");
}
