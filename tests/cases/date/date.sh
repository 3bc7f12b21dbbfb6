#### written forms [stderr]
for text in 2024-02-29 20240229 '2/29/24 3pm' 'Feb 29, 2024 1:02:03.5' 29-FEB-2024 2024-02-29T23:00:00-05:30 \
  'Thu, 29 Feb 2024 10:00:00 PST' @-1.5 2023-02-29 '2024-01-01 24:00' soon; do
  date -d "$text" '+%F %T.%3N'
done

#### arithmetic runs over the end of a month
for text in '+1 month' '-1 day' '2 weeks ago' 'next year' '36 hours' '12:00 +1 day' '12:00 UTC +1 day'; do
  date -d "2024-01-31 $text" '+%F %R'
done

#### zones and summer time [stderr]
export TZ=America/New_York
date -d '2024-03-09 12:00 tomorrow'; date -d '2024-03-09 12:00 24 hours'; date -d '2024-03-10 02:30'
date -d 'TZ="Asia/Shanghai" 2024-07-01 08:00'; date -ud @0; date -d '2024-11-03 01:30' +%z

#### standard formats [stderr]
for option in -I -Is -Ins -R --rfc-3339=seconds; do TZ=Asia/Kolkata date -d @1700000000 $option; done
printf '@0\nbad\n@60\n' | date -f - +%R; date -I +%F; date -d @0 %F
