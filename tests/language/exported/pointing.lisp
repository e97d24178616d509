(defparameter *task-screens*
  '((:show ((isa (visual-location visual-object) kind (circle nil) value (circle circle) screen-x 55 screen-y 55 color (red red) height (30 30) width (30 30)) (isa (visual-location visual-object) kind (circle nil) value (circle circle) screen-x 255 screen-y 55 color (blue blue) height (30 30) width (30 30)) (isa (visual-location visual-object) kind (triangle nil) value (triangle triangle) screen-x 160 screen-y 160 color (green green) height (40 40) width (40 40)) (isa (visual-location text) value (text "3") screen-x 160 screen-y 160 color (black black) height (10 10) width (7 7))) :ms 3000 :next-on t :sound (new-tone-sound 800 0.5) :targets (("3" 140 140 180 180) ("blue circle" 240 40 270 70) ("red circle" 40 40 70 70)) :click "red circle" :rewards (-1.0 5.0))
    (:show ((isa (visual-location oval) value (oval "Yes") screen-x 90 screen-y 162 color (gray gray) height (24 24) width (60 60)) (isa (visual-location text) value (text "Yes") screen-x 90 screen-y 162 color (black black) height (10 10) width (21 21)) (isa (visual-location oval) value (oval "No") screen-x 230 screen-y 162 color (gray gray) height (24 24) width (60 60)) (isa (visual-location text) value (text "No") screen-x 230 screen-y 162 color (black black) height (10 10) width (14 14))) :ms 3000 :next-on t :sound (new-word-sound "no") :targets (("no" 200 150 260 174) ("yes" 60 150 120 174)) :click "yes" :rewards (-1.0 5.0))
    (:show ((isa (visual-location line) value (63 63) screen-x 160 screen-y 106 color (black black) height (40 40) width (80 80) end1-x (nil 120) end1-y (nil 126) end2-x (nil 200) end2-y (nil 86))) :ms 3000 :next-on t :sound (new-digit-sound 7) :targets (("black line" 118 84 202 128)) :click "black line" :rewards (-1.0 5.0))))

(define-model pointing
  (sgp :seed (3 0) :cursor-noise t :ul t :esc t)
  (start-hand-at-mouse)
  (p listen =aural-location> ?aural> state free ==> +aural> event =aural-location)
  (p seek-circle =aural> kind tone ==> +visual-location> kind circle color red)
  (p seek-button =aural> kind word content =word ==> +visual-location> kind oval value =word)
  (p seek-line =aural> kind digit ==> +visual-location> kind line)
  (p point =visual-location> ?visual-location> buffer requested ?manual> state free
    ?visual> state free
    ==> +manual> cmd move-cursor loc =visual-location
    +visual> cmd move-attention screen-pos =visual-location)
  (p click =visual> value =value ?visual> buffer requested ?manual> state free
    ==> +manual> cmd click-mouse !output! =value)
(start-task-screens)
)
