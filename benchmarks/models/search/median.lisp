;; Read three digits from left to right, sort them by swaps, and type the one that is asked for.
(define-model median
(sgp :esc t)
(chunk-type job state wanted x)
(chunk-type row a b c)
(chunk-type digit size)
(goal-focus (isa job state wait))
(p see-cue =goal> state wait ?visual> state free ?manual> state free
 ==> =goal> state cue +visual-location> color red)
(p attend-cue =goal> state cue =visual-location> ?visual> state free
 ==> =goal> state read-cue +visual> cmd move-attention screen-pos =visual-location)
(p read-cue =goal> state read-cue =visual> value =w ?imaginal> state free
 ==> =goal> state find wanted =w x 0 +imaginal> isa row)
(p find-digit =goal> state find x =x ?imaginal> state free
 ==> =goal> state attend +visual-location> color black > screen-x =x screen-x lowest)
(p attend-digit =goal> state attend =visual-location> screen-x =x ?visual> state free
 ==> =goal> state store x =x +visual> cmd move-attention screen-pos =visual-location)
(p store-first =goal> state store =visual> value =v =imaginal> a nil !bind! =n (parse-integer =v)
 ==> =goal> state find =imaginal> a =n)
(p store-second =goal> state store =visual> value =v =imaginal> - a nil b nil
   !bind! =n (parse-integer =v)
 ==> =goal> state find =imaginal> b =n)
(p store-third =goal> state store =visual> value =v =imaginal> - b nil
   !bind! =n (parse-integer =v)
 ==> =goal> state left =imaginal> c =n)
(p swap-left =goal> state left =imaginal> a =a b =b < b =a
 ==> =goal> state right =imaginal> a =b b =a)
(p keep-left =goal> state left =imaginal> a =a > b =a ==> =goal> state right =imaginal>)
(p swap-right =goal> state right =imaginal> b =b c =c < c =b
 ==> =goal> state left =imaginal> b =c c =b)
(p keep-right =goal> state right =imaginal> b =b > c =b ==> =goal> state pick =imaginal>)
(p pick-least =goal> state pick wanted "least" =imaginal> a =n ==> =goal> state type x =n)
(p pick-middle =goal> state pick wanted "middle" =imaginal> b =n ==> =goal> state type x =n)
(p pick-most =goal> state pick wanted "most" =imaginal> c =n ==> =goal> state type x =n)
(p type =goal> state type x =n ?manual> state free !bind! =k (format nil "~a" =n)
 ==> =goal> state wait +manual> cmd press-key key =k))
