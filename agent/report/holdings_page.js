"use strict";
// Draws the dominator tree as a squarified treemap. Labels come from the heap, so they are only ever set as text.

const heap = JSON.parse(document.getElementById("boxes").textContent);
const treemap = document.getElementById("treemap");
const LABEL_HEIGHT = 18, MARGIN = 3, LEVELS = 5;
let trail = [heap];

function sizeText(bytes) {
    const power = Math.min(4, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
    return power ? (bytes / 1024 ** power).toFixed(1) + "BKMGT"[power] : bytes + "B";
}

// Lays rows along the shorter side, adding to a row while that makes its boxes more square. What the boxes leave
// of `total` stays empty.
function squarify(boxes, total, x, y, width, height) {
    const scale = width * height / total, placed = [];
    const sorted = [...boxes].sort((a, b) => b.bytes - a.bytes);
    for (let start = 0, end = 0; start < sorted.length; start = end) {
        const upright = width >= height, side = upright ? height : width;
        let area = 0;
        for (let worst = Infinity; end < sorted.length; end++) {
            const last = sorted[end].bytes * scale, square = ((area + last) / side) ** 2;
            const ratio = Math.max(sorted[start].bytes * scale / square, square / last);
            if (ratio > worst)
                break;
            worst = ratio;
            area += last;
        }
        const thickness = area / side;
        let along = 0;
        for (const box of sorted.slice(start, end)) {
            const length = box.bytes * scale / thickness;
            placed.push(upright ? [box, x, y + along, thickness, length] : [box, x + along, y, length, thickness]);
            along += length;
        }
        if (upright)
            [x, width] = [x + thickness, width - thickness];
        else
            [y, height] = [y + thickness, height - thickness];
    }
    return placed;
}

function drawChildren(parent, path, area, hue) {
    const owner = path.at(-1), level = path.length - trail.length;
    squarify(owner.children, owner.bytes, ...area).forEach(([box, x, y, width, height], rank) => {
        const element = parent.appendChild(document.createElement("div"));
        const ownHue = hue ?? (210 + rank * 47) % 360, opens = box.children?.length > 0;
        element.className = opens ? "box opens" : "box";
        element.style.cssText = `left:${x}px;top:${y}px;width:${width}px;height:${height}px;` +
            `background:hsl(${ownHue} 60% ${70 + level * 5}%)`;
        element.textContent = `${sizeText(box.bytes)} ${box.label}`;
        element.title = `${box.label} ${box.id ?? ""}\n${box.bytes} bytes, ` +
            `${(100 * box.bytes / heap.bytes).toFixed(1)}% of the reachable heap`;
        if (!opens)
            return;
        element.onclick = (event) => {
            event.stopPropagation();
            show([...path, box]);
        };
        const inner = [MARGIN, LABEL_HEIGHT, width - 2 * MARGIN - 2, height - LABEL_HEIGHT - MARGIN - 2];
        if (level + 1 < LEVELS && inner[2] > 24 && inner[3] > 16)
            drawChildren(element, [...path, box], inner, ownHue);
    });
}

function show(path) {
    trail = path;
    document.getElementById("trail").replaceChildren(...path.map((box, place) => {
        const button = document.createElement("button");
        button.textContent = `${box.label} (${sizeText(box.bytes)})`;
        button.onclick = () => show(path.slice(0, place + 1));
        return button;
    }));
    treemap.replaceChildren();
    drawChildren(treemap, path, [0, 0, treemap.clientWidth, treemap.clientHeight]);
}

addEventListener("resize", () => show(trail));
show(trail);
