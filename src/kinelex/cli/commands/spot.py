"""`kinelex spot`."""

import os
import signal
from typing import Annotated

from typer import Argument, Exit, Option

from kinelex.cli import options
from kinelex.cli.options import (
    InputOptions,
    PathRole,
)
from kinelex.cli.output import (
    print_error,
)
from kinelex.errors import KinelexError, emit_warning, format_count
lazy from kinelex.live import Feed
lazy from kinelex.live.access_policy import AccessPolicy, create_token, is_loopback, parse_origin
lazy from kinelex.live.addresses import Address
lazy from kinelex.live.osc import OscSender
lazy from kinelex.live.outputs import BufferedJsonLinesWriter, JsonLinesWriter
lazy from kinelex.live.relay import Output, relay_events
lazy from kinelex.live.websocket import WebSocketSender
lazy from kinelex.recognizer import Recognizer

MIN_TOKEN_LENGTH = 16
SIGINT_EXIT_STATUS = 130


def spot_gestures(
    model: options.Model,
    source: Annotated[
        str,
        Argument(
            metavar="SOURCE",
            help="A recording, a video, camera[:N], - for JSON lines, "
            "or osc[:[HOST:]PORT[/ADDRESS]].",
        ),
        PathRole.INPUT,
    ],
    input_options: InputOptions,
    osc: Annotated[
        list[str] | None, Option(metavar="[HOST:]PORT", help="Also send events there as OSC.")
    ] = None,
    websocket: Annotated[
        str | None, Option(metavar="[HOST:]PORT", help="Also serve events to web pages.")
    ] = None,
    allow_origin: Annotated[
        list[str] | None, Option(metavar="URL", help="An origin whose pages may connect.")
    ] = None,
    sensitivity: options.Sensitivity = None,
    cooldown: Annotated[float, Option(metavar="SECONDS", help="Pause after a gesture.")] = 0.0,
    wake: Annotated[str | None, Option(metavar="GESTURE", help="Must precede the others.")] = None,
    awake_for: Annotated[float, Option(metavar="SECONDS", help="How long --wake lasts.")] = 5.0,
    states: Annotated[
        bool, Option("--states", help="Report position and progress with every frame.")
    ] = False,
    rejections: Annotated[
        bool, Option("--rejections", help="Report rejected candidates, with the reason.")
    ] = False,
    realtime: Annotated[
        bool, Option("--realtime", help="Play a file in real time; timestamp lines on arrival.")
    ] = False,
) -> None:
    """Find gestures in a stream, and report each as a line of JSON."""
    if allow_origin and websocket is None:
        raise KinelexError("--allow-origin is for a WebSocket. Add --websocket PORT.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    recognizer = Recognizer.load(model)
    if sensitivity is not None:
        recognizer.sensitivity = sensitivity
    with Feed(
        recognizer,
        source,
        cooldown=cooldown,
        wake=wake,
        awake_for=awake_for,
        realtime=realtime,
        states=states,
        rejections=rejections,
        **input_options.get_keyword_arguments(),
    ) as feed:
        try:
            outputs: list[Output] = [
                OscSender(Address.from_string(address)) for address in osc or ()
            ]
            if websocket is not None:
                outputs.append(
                    _start_server(feed, Address.from_string(websocket), allow_origin or [])
                )
            outputs.append(BufferedJsonLinesWriter() if feed.is_live else JsonLinesWriter())
            if feed.notice:
                print_error(feed.notice)
            relay_events(feed, outputs)
        except KeyboardInterrupt:
            if not feed.is_live:  # an interrupt is the normal end of a live source
                raise Exit(SIGINT_EXIT_STATUS) from None
    if not (feed.gesture_count or feed.is_live):
        last_reason = f" {feed.spotter.rejected.reason}" if feed.spotter.rejected else ""
        print_error(
            f"No gesture in {format_count(feed.frame_count, 'frame')}.{last_reason} "
            "--rejections lists the rejected candidates, and --sensitivity accepts more."
        )
    if feed.skipped_count:
        emit_warning(
            f"Skipped {format_count(feed.skipped_count, 'message')} that held no usable frame."
        )


def _start_server(feed: Feed, address: Address, origins: list[str]) -> WebSocketSender:
    """Start the WebSocket server. If `feed` is a recording, block until a client connects."""
    token = os.environ.get("KINELEX_TOKEN") or create_token()
    if len(token) < MIN_TOKEN_LENGTH:
        raise KinelexError(
            f"KINELEX_TOKEN is easily guessed. Use {MIN_TOKEN_LENGTH} characters or more."
        )
    access_policy = AccessPolicy(
        token,
        frozenset(map(parse_origin, origins)),
        allow_loopback_origins=True,
        is_exposed=not is_loopback(address.host),
    )
    server = WebSocketSender(address, access_policy, feed.hello_event)
    print_error(f"Serving events at {server.url}")
    if not feed.is_live:
        print_error("The recording starts when a client connects.")
        server.client_connected_event.wait()
    return server
