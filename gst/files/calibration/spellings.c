/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "files/calibration/spellings.h"

/* clang-format off */
static const char *const spellings[] = {
  [CTS_KEY_MATRIX] = ("cameramatrix cameramat intrinsicmatrix intrinsicsmatrix intrinsics intrinsic "
      "cameraintrinsics cammatrix cammtx cameramtx matrix k m mtx cm cmx"),
  [CTS_KEY_FX] = "fx fu flx focalx focallengthx mu gamma1",
  [CTS_KEY_FY] = "fy fv fly focaly focallengthy mv gamma2",
  [CTS_KEY_CX] = "cx cu ppx u0 principalpointx",
  [CTS_KEY_CY] = "cy cv ppy v0 principalpointy",
  [CTS_KEY_SKEW] = "skew",
  /* Such a section shares its parent's other keys. */
  [CTS_KEY_INTRINSICS_SECTION] = "projectionparameters intrinsics intrinsic cameramatrix",

  [CTS_KEY_DISTORTION] = ("distortioncoefficients distortioncoeffs distortioncoefs distortioncoeff "
      "distortionparameters distortionparams distortionmatrix distcoeffs distcoeff distcoefs distcoef "
      "distcoefficients distortion coeffs dist d"),
  [CTS_KEY_K1] = "k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6", "s1", "s2", "s3", "s4", "taux", "tauy",

  [CTS_KEY_DISTORTION_MODEL] = "distortionmodel distortiontype",
  /* These may hold a product's name instead, which says nothing. */
  [CTS_KEY_CAMERA_MODEL] = "cameramodel model lensmodel modeltype cameratype type",
  [CTS_KEY_IS_FISHEYE] = "fisheye fisheyemodel isfisheye",
  /* Parameters of models that are not supported. */
  [CTS_KEY_OTHER_MODEL] = "xi mirrorparameters digitallens",

  [CTS_KEY_PROJECTION] = ("projectionmatrix projection prect newcameramatrix newcameramtx newmtx "
      "optimalcameramatrix optimalnewcameramatrix knew newk"),
  [CTS_KEY_PROJECTION_OR_POSE] = "p",
  [CTS_KEY_RECTIFICATION] = "rectificationmatrix rectification rrect rect",
  /* A rectification, or with a translation a pose. */
  [CTS_KEY_ROTATION] = "r rotation",
  [CTS_KEY_TRANSLATION] = "t translation translationvector translationmatrix tvec tvecs trans",

  [CTS_KEY_SIZE] = ("resolution cameraresolution imageresolution camerares imagesize imgsize framesize "
      "imageshape imgshape frameshape imagedimensions dim calibdimension s"),
  [CTS_KEY_WIDTH] = "imagewidth imgwidth framewidth",
  [CTS_KEY_HEIGHT] = "imageheight imgheight frameheight",
  [CTS_KEY_BARE_WIDTH] = "width",
  [CTS_KEY_BARE_HEIGHT] = "height",
  /* These may be a chessboard's. */
  [CTS_KEY_VAGUE_WIDTH] = "w cols",
  [CTS_KEY_VAGUE_HEIGHT] = "h rows",
};
/* clang-format on */

const char *
cts_key_spellings (CtsKey key)
{
  return spellings[key];
}
