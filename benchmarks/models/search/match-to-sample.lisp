;; Remember a sample's colour, find the square of that colour, and click on it.
(define-model match-to-sample
(sgp :esc t)
(chunk-type trial stage place)
(chunk-type sample hue)
(goal-focus (isa trial stage study))
(start-hand-at-mouse)
(p find-sample =goal> stage study ?visual> state free
 ==> =goal> stage found +visual-location> kind circle)
(p no-sample-yet =goal> stage found ?visual-location> buffer failure ==> =goal> stage study)
(p store-sample =goal> stage found =visual-location> kind circle color =c ?imaginal> state free
 ==> =goal> stage delay +imaginal> hue =c)
(p find-match =goal> stage delay =imaginal> hue =c
 ==> =goal> stage choose =imaginal> +visual-location> kind square color =c)
(p no-choices-yet =goal> stage choose ?visual-location> buffer failure ==> =goal> stage delay)
(p point =goal> stage choose =visual-location> kind square ?manual> state free
 ==> =goal> stage pointed +manual> cmd move-cursor loc =visual-location)
(p click =goal> stage pointed ?manual> state free
 ==> =goal> stage clicked +manual> cmd click-mouse)
(p forget =goal> stage clicked ?manual> state free ==> =goal> stage study -imaginal>))
