"""Normalizes a hand picture after Shimada et al.: mask, crop, grayscale, histogram equalization."""

import os

import numpy as np
from PIL import Image, ImageOps, PngImagePlugin, UnidentifiedImageError

from kinelex.arrays import Array
from kinelex.data.hand_mask import compute_hand_mask
from kinelex.errors import KinelexError

type PictureSource = str | os.PathLike[str] | Image.Image | Array

PICTURE_SIZE = 100  # side length in pixels
WORKING_SIZE = 200  # a hand that spans half of the photo still spans PICTURE_SIZE pixels
MAX_PIXEL_COUNT = 80_000_000
_NORMALIZED_PNG_KEY = "kinelex hand"  # the text chunk of a PNG that is already normalized


def extract_hand_picture(source: PictureSource, mask_source: PictureSource | None = None) -> Array:
    """Return the centered hand as uint8 of shape (PICTURE_SIZE, PICTURE_SIZE).

    The background is 0, and the hand's gray levels are equalized over 1 to 255.
    """
    image = _load_image(source)
    if mask_source is None and isinstance(source, np.ma.MaskedArray) and source.mask.any():
        mask_source = ~np.atleast_3d(np.ma.getmaskarray(source)).any(2)
    if _NORMALIZED_PNG_KEY in image.info and image.size == (PICTURE_SIZE, PICTURE_SIZE):
        return np.asarray(image.convert("L"))
    if mask_source is not None:
        mask = _binarize_mask(_load_image(mask_source), image.size)
    elif image.mode == "RGBA":
        mask = np.asarray(image.getchannel("A")) > 127
    else:
        mask = compute_hand_mask(np.asarray(image))
    mask_image = Image.fromarray(mask.astype(np.uint8) * 255)
    if (box := mask_image.getbbox()) is None:
        raise KinelexError("The mask is empty. Mark the hand in white on black.")
    gray = _crop_square(image.convert("L"), box)
    is_hand = _crop_square(mask_image, box) > 127
    lookup_table = compute_equalization_table(np.bincount(gray[is_hand], minlength=256))
    return np.where(is_hand, lookup_table[gray], 0)


def save_picture(picture: Array, path: str | os.PathLike[str]) -> None:
    """Save a result of `extract_hand_picture` as a PNG, for which it returns the same array."""
    metadata = PngImagePlugin.PngInfo()
    metadata.add_text(_NORMALIZED_PNG_KEY, "1")
    Image.fromarray(picture).save(path, "PNG", pnginfo=metadata)


def compute_equalization_table(histograms: Array) -> Array:
    """Map each gray level to its mid-rank on 1 to 255, which removes exposure and skin tone.

    `histograms` and the result have shape (..., 256).
    """
    pixel_counts = histograms.sum(-1, keepdims=True).clip(1)
    ranks = (histograms.cumsum(-1) - histograms / 2) / pixel_counts
    lookup_table: Array = (1 + 254 * ranks).round().astype(np.uint8)
    return lookup_table


def _load_image(source: PictureSource) -> Image.Image:
    """Apply the EXIF orientation and fit WORKING_SIZE. The mode is RGBA if transparent, or RGB."""
    try:
        if isinstance(source, str | os.PathLike):
            with Image.open(source) as file:
                file.draft(None, (WORKING_SIZE, WORKING_SIZE))
                if file.width * file.height > MAX_PIXEL_COUNT:
                    raise KinelexError(
                        f"The picture has over {MAX_PIXEL_COUNT:,} pixels. Downscale it."
                    )
                image = ImageOps.exif_transpose(file)
        elif isinstance(source, Image.Image):
            image = ImageOps.exif_transpose(source)
        else:
            image = Image.fromarray(_convert_to_uint8(np.asarray(source)))
        if image.mode.startswith(("I", "F")):
            image = Image.fromarray(_convert_to_uint8(np.asarray(image)))
        is_transparent = image.has_transparency_data and (
            np.asarray(image.convert("RGBA").getchannel("A")).min() < 128
        )
        image = image.convert("RGBA" if is_transparent else "RGB")
    except UnidentifiedImageError:
        raise KinelexError("The picture cannot be read. Save it as JPEG, PNG or WebP.") from None
    except (OSError, TypeError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise KinelexError(f"The picture cannot be read: {error}") from None
    image.thumbnail((WORKING_SIZE, WORKING_SIZE), Image.Resampling.BOX)
    return image


def _convert_to_uint8(values: Array) -> Array:
    """Scale values of any bit depth to 0 to 255. Equalization makes the scale irrelevant."""
    if values.dtype == np.uint8:
        return values
    values = np.nan_to_num(values.astype(np.float32)).clip(0)
    return (values * (255 / (values.max() or 1))).round().astype(np.uint8)


def _binarize_mask(mask_image: Image.Image, size: tuple[int, int]) -> Array:
    """Resize to `size`, which is (width, height), and threshold at half of the maximum."""
    if abs(mask_image.width / mask_image.height - size[0] / size[1]) > 0.05:
        raise KinelexError(
            "The mask and the picture differ in aspect ratio. Save both at one size."
        )
    channel = mask_image.getchannel("A") if mask_image.mode == "RGBA" else mask_image.convert("L")
    values = np.asarray(channel.resize(size, Image.Resampling.BOX))
    mask: Array = values > values.max() / 2
    return mask


def _crop_square(channel: Image.Image, box: tuple[int, int, int, int]) -> Array:
    """Resize the smallest square around `box` to PICTURE_SIZE, keeping the aspect ratio."""
    left, top, right, bottom = box
    side = max(right - left, bottom - top)
    left = (left + right - side) // 2
    top = (top + bottom - side) // 2
    square = channel.crop((left, top, left + side, top + side))
    return np.asarray(square.resize((PICTURE_SIZE, PICTURE_SIZE), Image.Resampling.BILINEAR))
