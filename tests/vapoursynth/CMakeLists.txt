relume_add_pytest(vapoursynth relume_vapoursynth RELUME_VSPIPE=${VAPOURSYNTH_INCLUDE_DIR}/../../bin/vspipe)
