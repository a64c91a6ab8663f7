"""The files that the benchmark times."""

# These exist only in the benchmark's own environment.
# mypy: disable-error-code="import-not-found"

import argparse
import shutil
from dataclasses import dataclass
from pathlib import Path

from PIL import ExifTags, Image

import peers
import product


@dataclass
class Inputs:
    folder: Path
    # A simulated set, for the commands that take many files.
    manifest: Path
    frames: list[Path]
    hands: list[Path]
    large_photos: list[Path]
    prints: list[Path]
    wsq: list[Path]
    large_wsq: list[Path]
    latent_and_print: list[Path]


def prepare(arguments: argparse.Namespace, folder: Path) -> Inputs:
    fingers, timed = (2, 2) if arguments.quick else (30, 10)
    manifest = product.simulate(folder / "set", fingers, photos=1, prints=4)
    photos = arguments.frames or sorted(manifest.parent.glob("*-photo-*"))[:timed]
    scans = arguments.prints or sorted(manifest.parent.glob("*-contact-*"))[: 4 * timed]
    frames = [
        Path(shutil.copy(path, folder / f"frame{n}{path.suffix}")) for n, path in enumerate(photos)
    ]
    hands = [folder / f"hand{n}.png" for n in range(min(timed, 3))]
    product.native("hands", *hands)
    prints = [save_grey(path, folder / f"print{n}.png") for n, path in enumerate(scans)]
    product.simulate(folder / "pair", 1, photos=0, prints=1, latents=1)
    pair = [next(folder.glob(f"pair/*-{kind}-*")) for kind in ("latent", "contact")]
    return Inputs(
        folder,
        manifest,
        frames,
        hands,
        [enlarge_to_12_megapixels(frames[n], folder / f"large{n}.jpg") for n in (0, -1)],
        prints,
        [save_grey(path, path.with_suffix(".wsq")) for path in prints],
        [save_grey(path, path.with_suffix(".large.wsq"), zoom=3) for path in prints[:timed]],
        [save_on_card(path, folder / path.name) for path in pair],
    )


def save_grey(source: Path, target: Path, zoom: int = 1) -> Path:
    image = peers.decode(source.read_bytes()).convert("L")
    image.resize((zoom * image.width, zoom * image.height)).save(target)
    return target


def save_on_card(source: Path, target: Path) -> Path:
    """At the size of a rolled print's box."""
    image, card = Image.open(source), Image.new("L", (800, 768), 255)
    card.paste(image, ((card.width - image.width) // 2, (card.height - image.height) // 2))
    card.save(target)
    return target


def enlarge_to_12_megapixels(frame: Path, target: Path) -> Path:
    """With a sensor's noise, without which the file would be a fraction of a camera's."""
    image = Image.open(frame).convert("RGB")
    margin = max(0, (image.width - image.height * 4 // 3) // 2)
    large = image.resize((4000, 3000), box=(margin, 0, image.width - margin, image.height))
    noise = Image.effect_noise(large.size, 40).convert("RGB")
    exif = Image.Exif()
    # Stored on its side, as a phone stores it.
    exif[ExifTags.Base.Orientation] = 6
    stored = Image.blend(large, noise, 0.08).transpose(Image.Transpose.ROTATE_90)
    stored.save(target, quality=92, exif=exif)
    return target
