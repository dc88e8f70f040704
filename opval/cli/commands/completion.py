import click
from click.shell_completion import get_completion_class

from opval.cli.completion import VARIABLE
from opval.cli.signals import print_lines


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print a shell's completion script.

    \b
    bash, zsh:  eval "$(opval completion bash)"
    fish:       opval completion fish | source
    """
    completer = get_completion_class(shell)
    assert completer is not None
    print_lines(completer(context.find_root().command, {}, "opval", VARIABLE).source().splitlines())
