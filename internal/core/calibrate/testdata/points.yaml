profiles:
  - model: Pixel 8
    size: 1080x2400
    density: 420
    rotation: 0
    app: com.example.shop
    app_version: "2.10"
    points:
      map_corner:
        at: 40,300
        over: id=map class=View
      shop.pay:
        at: 985,2250
        selector: id=pay
        over: id=pay class=Button
  - model: SM-G960F
    size: 2960x1440
    density: 560
    rotation: 90
    app: com.example.shop
    app_version: 2.1 (210)
    points:
      größe:
        at: 2700,1300
        selector: text="Größe wählen"
