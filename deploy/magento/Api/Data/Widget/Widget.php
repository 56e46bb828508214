<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Widget;

class Widget
{
    public function __construct(
        private readonly int $id,
        private readonly string $title,
        private readonly string $type,
        private readonly ?string $typeName,
        private readonly string $theme,
        private readonly array $storeIds,
        private readonly int $sortOrder,
        private readonly array $parameters,
        private readonly array $placements,
    ) {
    }

    /** @return int */
    public function getId(): int
    {
        return $this->id;
    }

    /** @return string */
    public function getTitle(): string
    {
        return $this->title;
    }

    /** @return string */
    public function getType(): string
    {
        return $this->type;
    }

    /**
     * None if no enabled module declares the type.
     *
     * @return string|null
     */
    public function getTypeName(): ?string
    {
        return $this->typeName;
    }

    /** @return string */
    public function getTheme(): string
    {
        return $this->theme;
    }

    /** @return int[] */
    public function getStoreIds(): array
    {
        return $this->storeIds;
    }

    /** @return int */
    public function getSortOrder(): int
    {
        return $this->sortOrder;
    }

    /** @return \Storehand\Companion\Api\Data\Widget\Parameter[] */
    public function getParameters(): array
    {
        return $this->parameters;
    }

    /** @return \Storehand\Companion\Api\Data\Widget\Placement[] */
    public function getPlacements(): array
    {
        return $this->placements;
    }
}
