import threading
import warnings
from typing import Any, Literal, NoReturn, TypeAlias, TypeVar, cast

from . import _arrays, _model, _native, _settings
from ._arrays import Array
from ._devices import open_device
from ._engines import HostEngine, StreamEngine

Encoding: TypeAlias = Literal["display", "linear", "scrgb", "pq"]
DepthKind: TypeAlias = Literal["linear", "standard", "inverted", "detect"]
Image = TypeVar("Image", bound=Array)

_FLOATS = ("float16", "float32", "float64")
_ANY = ("uint8", "uint16", *_FLOATS)
# The channels and the samples that each argument may have. The pass takes the last count of channels.
_KINDS = {
    "image": ((3, 4), _ANY),
    "motion": ((2,), _FLOATS),
    "depth": ((1,), ("uint16", *_FLOATS)),
    "normals": ((3, 4), _FLOATS),
    "mask": ((3, 4), _ANY),
}


def _checked(library: _arrays.Library, name: str, given: Array) -> Any:
    array = library.adopt(given)
    if name == "depth" and array.ndim == 2:
        array = array[..., None]
    counts, samples = _KINDS[name]
    if array.ndim != 3 or array.shape[2] not in counts:
        wanted = " or ".join(map(str, counts))
        raise ValueError(f"{name} must have the shape (height, width, {wanted}), not {tuple(array.shape)}")
    if _arrays.samples_of(array) not in samples:
        raise TypeError(f"{name} must hold {', '.join(samples)}, not {_arrays.samples_of(array)}")
    _native.check_size(array.shape[1], array.shape[0])
    return array


class Pass:
    """Enhances the frames of one clip, each with the history of those before it.

    `device` is an id from `devices()`. "auto" is the GPU that the frames are on, or for frames in host memory
    the best there is. `model` is a `Model`, a file, "clarity" (the default) or "light", or a list of them to
    run in turn. The other keywords are `settings()`.
    """

    def __init__(
        self, *, device: str = "auto", model: _model.Models = None, **settings: _settings.Value
    ) -> None:
        self._lock = threading.Lock()
        self._settings = _native.Settings()
        self._model = _model.load(model)
        self._engine: HostEngine | StreamEngine | None = None
        self._engine_gpu: str | None = None
        self._configure(settings)
        self._device = None if device == "auto" else open_device(device)

    def configure(self, **settings: _settings.Value) -> None:
        """Changes these settings for the frames to come. If one is refused, none changes."""
        with self._lock:
            self._configure(settings)

    def enhance(
        self,
        image: Image,
        *,
        motion: Array | None = None,
        depth: Array | None = None,
        normals: Array | None = None,
        mask: Array | None = None,
        encoding: Encoding | None = None,
        exposure: float = 0,
        depth_kind: DepthKind = "linear",
        field_of_view: float = 0,
        motion_scale: tuple[float, float] = (1, 1),
        still: bool = False,
        reset: bool = False,
    ) -> Image:
        """The next frame, as a new array like `image`. The arguments are those of `relume.enhance`, and:

        `motion` is each pixel's previous position minus its present one. Times `motion_scale` it is in
        pixels, with y down. Without it, motion and cuts are estimated, unless `still` says that nothing
        moves. `reset` marks a cut.
        """
        gpu = _arrays.gpu_of("image", image)
        library = _arrays.gpu_library_for(image) if gpu else _arrays.Library()
        colour = _checked(library, "image", image)
        guides = {}
        for name, guide in {"motion": motion, "depth": depth, "normals": normals, "mask": mask}.items():
            if guide is None:
                continue
            if _arrays.gpu_of(name, guide) != gpu:
                raise ValueError(f"{name} must be where the image is: {gpu or 'in host memory'}")
            guides[name] = library.packed(_checked(library, name, guide), _KINDS[name][0][-1])

        def describe(exported: object) -> _native.Frame:
            return _native.Frame(
                colour=exported,
                guides={name: library.export(guide) for name, guide in guides.items()},
                encoding=encoding or ("linear" if _arrays.samples_of(colour) in _FLOATS else "display"),
                depth_kind=depth_kind,
                exposure=exposure,
                field_of_view=field_of_view,
                motion_scale=motion_scale,
                history=self._settings.get("history") != 0,
                reset=bool(reset),
                still=bool(still),
            )

        with self._lock:
            light = self._settings.get("light")
            if depth is None and (light > 0 or (light < 0 and self._model.needs_depth)):
                warnings.warn("light does nothing without depth", stacklevel=2)
            engine = self._engine_for(gpu)
            if isinstance(engine, HostEngine):
                result = engine.run(colour, self._settings, describe)
            else:
                result = engine.run(cast(_arrays.GpuLibrary, library), colour, self._settings, describe)
        return cast(Image, library.hand_back(result, image))

    def close(self) -> None:
        """Frees the history and the device's memory, once the frames have run. A later frame starts anew."""
        with self._lock:
            self._engine = None

    def __enter__(self) -> "Pass":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a relume.Pass cannot be copied or sent to another process; make one there")

    def _configure(self, settings: dict[str, _settings.Value]) -> None:
        self._settings = _settings.changed(self._settings, settings)
        if ignored := _settings.ignored_by(self._model, self._settings, settings):
            warnings.warn(f"the model ignores {', '.join(ignored)}", stacklevel=3)

    def _engine_for(self, gpu: str | None) -> HostEngine | StreamEngine:
        if self._engine is None or self._engine_gpu != gpu:
            device = self._device or open_device(gpu or "auto")
            if gpu not in (None, device.id):
                raise ValueError(f"the image is on {gpu}, but the pass is on {device.id}")
            self._engine = StreamEngine(device, self._model) if gpu else HostEngine(device, self._model)
            self._engine_gpu = gpu
        return self._engine


def enhance(
    image: Image,
    *,
    device: str = "auto",
    model: _model.Models = None,
    depth: Array | None = None,
    normals: Array | None = None,
    mask: Array | None = None,
    encoding: Encoding | None = None,
    exposure: float = 0,
    depth_kind: DepthKind = "linear",
    field_of_view: float = 0,
    **settings: _settings.Value,
) -> Image:
    """One picture, as a new array like `image`. `Pass` describes `device` and `model`, and suits many.

    `image` is (height, width, 3 or 4). Integers are taken for a finished picture and floats for linear light,
    unless `encoding` says otherwise: floats from 0 to 1 that were a PNG's codes are "display". An `exposure`
    of 0 has linear light metered.

    Light needs `depth`, which by default is distance. It uses the vertical `field_of_view` in degrees, and
    `normals`, where they are given. In `mask`, green scales tone and blue scales structure.
    """
    with Pass(device=device, model=model, **({"history": False} | settings)) as alone:
        return alone.enhance(
            image,
            depth=depth,
            normals=normals,
            mask=mask,
            encoding=encoding,
            exposure=exposure,
            depth_kind=depth_kind,
            field_of_view=field_of_view,
        )
