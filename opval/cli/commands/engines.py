import click

from opval.cli.options import library_option, plugin_option
from opval.cli.signals import print_lines
from opval.planning.settings import Settings
from opval.registry import load_plugins
from opval.report.listing import list_engines


@click.command("engines")
@library_option
@plugin_option
def command(library: str, plugins: tuple[str, ...]) -> None:
    """Show each engine's library and devices, or why it is unavailable."""
    load_plugins(plugins)
    print_lines(list_engines(Settings(library=library, plugins=plugins, timeout=60)))
