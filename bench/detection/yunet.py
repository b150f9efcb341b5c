"""Times OpenCV's YuNet from JPEG bytes to boxes, at each photo's own size. Takes a job (see the suite) as JSON."""

import json
import sys
import time

import cv2
import numpy as np

job = json.loads(sys.argv[1])
detector = cv2.FaceDetectorYN.create(job["model"], "", (320, 320), job["score"])


def count_faces(jpeg):
    image = cv2.imdecode(jpeg, cv2.IMREAD_COLOR)
    detector.setInputSize(image.shape[1::-1])
    faces = detector.detect(image)[1]
    return 0 if faces is None else len(faces)


warm_up, jpegs = ([np.fromfile(file, np.uint8) for file in job["photos"][part]] for part in ("warmUp", "files"))
for jpeg in warm_up + jpegs:
    count_faces(jpeg)
start = time.perf_counter()
faces = sum(map(count_faces, jpegs))
print(json.dumps({"ms": (time.perf_counter() - start) * 1000 / len(jpegs), "faces": faces}))
