/** OpenCV suggests 0.9, which finds far fewer small faces. */
export const YUNET_SCORE = 0.8;
