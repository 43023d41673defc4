import io
import json
import unicodedata

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

import kinelex as kx
from kinelex import formats
from kinelex.errors import format_flag, use_option_formatter
from tests.formats.samples import TABLE

STROKE = "time,x,y\n0,1,2\n0.1,3,4\n"


def create_mask():
    mask = Image.new("L", (120, 160))
    ImageDraw.Draw(mask).polygon(
        [(30, 30), (50, 30), (50, 90), (95, 90), (95, 130), (30, 130)], 255
    )
    return mask


def encode_picture(picture, image_format="PNG", **options):
    file = io.BytesIO()
    picture.save(file, image_format, **options)
    return file.getvalue()


def create_noise():
    return Image.fromarray(np.random.default_rng(0).integers(0, 256, (160, 120, 3), np.uint8))


def test_read_takes_gesture_and_person_from_path_unless_in_file(write_file, tmp_path):
    for name in ("circle.csv", "wave/1.csv", "wave/ana/1.CSV", "__MACOSX/._1.csv", ".DS_Store"):
        write_file(name, STROKE)
    write_file("z/cy/all.csv", TABLE)
    assert [(take.label, take.person) for take in kx.read(tmp_path)] == [
        ("circle", None), ("wave", None), ("wave", "ana"), ("wave", "ana"), ("push", "bo")
    ]  # fmt: skip


def test_sidecar_matches_any_unicode_normalization(write_file, tmp_path):
    write_file(unicodedata.normalize("NFD", "が/é.csv"), STROKE)
    write_file("people.csv", "File;Person;Roll\nが\\é.csv;ana;12,5\ngone.csv;bo;0\n")
    with pytest.warns(kx.KinelexWarning, match="gone.csv: people.csv lists it"):
        [take] = kx.read(tmp_path)
    assert (take.label, take.person, take.angles[0]) == ("が", "ana", 12.5)


def test_read_warns_once_per_skip_reason(write_file, tmp_path):
    write_file("wave/1.csv", STROKE + "0.2,,\n")
    for name in ("a.docx", "b.docx", "notes.txt", "Thumbs.db"):
        write_file(name, "Recorded on Monday, in the hall.")
    with pytest.warns(kx.KinelexWarning) as caught_warnings:
        kx.read(tmp_path)
    summary = json.loads(json.dumps(formats.inspect_source(tmp_path)))
    assert (len(caught_warnings), len(summary["skipped"])) == (2, 4)
    assert (summary["formats"], summary["gestures"]) == (["CSV"], {"wave": {"": 1}})
    assert (summary["fps"]["median"], summary["skeletons"][0]["missing"]["empty_frames"]) == (10, 1)


def test_inspect_estimates_units_and_up_axis():
    joints = ["left_shoulder", "right_shoulder", "pelvis"]
    take = kx.Take([[[0, 0, 1400], [360, 0, 1400], [180, 0, 900]]], joints)
    [skeleton] = formats.inspect_source([take])["skeletons"]
    assert (skeleton["anatomy"], skeleton["units"], skeleton["up"]) == ("body", "probably mm", "+z")


def test_read_rejects_empty_directory_missing_path_and_invalid_cell(write_file, tmp_path):
    with pytest.raises(kx.KinelexError, match="holds no recordings"):
        kx.read(tmp_path)
    with pytest.raises(kx.KinelexError, match="no file or directory"):
        kx.read(tmp_path / "gone")
    write_file("wave/1.csv", STROKE.replace("3", "three"))
    with pytest.raises(kx.KinelexError, match=r"1\.csv: line 3, column 'x'"):
        kx.read(tmp_path)


def test_read_follows_symlink_cycle_once(write_file, tmp_path):
    (write_file("wave/1.csv", STROKE).parent / "cycle").symlink_to(tmp_path)
    assert len(kx.read(tmp_path)) == 1


def test_read_gives_same_mask_for_all_picture_encodings(write_file, tmp_path):
    rotation_exif = Image.Exif()
    rgba_picture = create_noise()
    rotation_exif[0x0112] = 6
    rgba_picture.putalpha(create_mask())
    write_file("l/dark.png", encode_picture(create_mask()))
    write_file("l/light.webp", encode_picture(ImageOps.invert(create_mask()), "WEBP"))
    write_file(
        "l/turned.jpg",
        encode_picture(
            create_mask().rotate(90, expand=True), "JPEG", exif=rotation_exif, quality=95
        ),
    )
    write_file(
        "l/deep.png",
        encode_picture(Image.fromarray(np.asarray(create_mask()).astype(np.uint16) * 200)),
    )
    write_file("l/alpha.png", encode_picture(rgba_picture))
    for name, mask in (("a.png", "a_mask.png"), ("b.png", "b.mask.png")):
        write_file(f"l/{name}", encode_picture(create_noise()))
        write_file(f"l/{mask}", encode_picture(create_mask()))
    masks = np.array([take.picture > 0 for take in kx.read(tmp_path)])
    assert len(masks) == 7
    assert (masks != masks[0]).mean((1, 2)).max() < 0.03


def test_read_suggests_tracking_if_masking_fails(write_file):
    with pytest.raises(kx.KinelexError, match=r"busy\.png: .*track='hand'"):
        kx.read(write_file("busy.png", encode_picture(create_noise())))


def test_read_tracks_videos_and_optionally_photos(write_file, tmp_path, monkeypatch):
    requests = []

    def fake_track_files(paths, track, mirrored):
        requests.extend((path.name, track) for path in paths)
        hand = kx.Take([[1, 2]], ["wrist"])
        error = kx.KinelexError("No hand is seen.", path=paths[-1])
        return [error if "empty" in path.name else hand for path in paths]

    monkeypatch.setattr("kinelex.formats.readers.video.track_files_with_errors", fake_track_files)
    write_file("wave/ana/1.mp4", "")
    write_file("wave/empty.mp4", "")
    photo = write_file("fist/2.png", encode_picture(create_mask()))
    result = formats.load_source(tmp_path)
    assert [(take.kind, take.label) for take in result.takes] == [
        ("picture", "fist"),
        ("points", "wave"),
    ]
    assert [entry.reason for entry in result.skipped] == ["No hand is seen."]
    kx.read(photo, track="hands")
    assert requests == [("1.mp4", "hand"), ("empty.mp4", "hand"), ("2.png", "hands")]


def test_read_skips_binary_text_file(write_file, tmp_path):
    write_file("wave/1.csv", "x,y\n1,2\n3,4\n")
    write_file("dump.txt", bytes(range(256)) * 4)
    with pytest.warns(kx.KinelexWarning, match="dump.txt: It has no"):
        assert len(kx.read(tmp_path)) == 1


def test_picture_hint_uses_callers_option_formatter(write_file):
    path = write_file("busy.png", encode_picture(create_noise()))
    with use_option_formatter(format_flag), pytest.raises(kx.KinelexError, match="--track hand"):
        kx.read(path)


def test_load_source_sets_path_of_unreadable_file(write_file):
    path = write_file("notes.docx", "")
    with pytest.raises(kx.KinelexError, match="It is in no format") as raised:
        formats.load_source(path)
    assert raised.value.path == str(path)


def test_missing_source_error_has_path(tmp_path):
    with pytest.raises(kx.KinelexError) as raised:
        kx.read(tmp_path / "missing.csv")
    assert raised.value.path == str(tmp_path / "missing.csv")
