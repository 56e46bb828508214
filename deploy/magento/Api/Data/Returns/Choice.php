<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Returns;

class Choice
{
    public function __construct(
        private readonly string $table,
        private readonly int $entityId,
        private readonly string $code,
        private readonly string $label,
        private readonly int $isActive,
        private readonly int $sortOrder,
        private readonly array $viewLabels,
        private readonly ?int $uses,
    ) {
    }

    /** @return string */
    public function getTable(): string
    {
        return $this->table;
    }

    /** @return int */
    public function getEntityId(): int
    {
        return $this->entityId;
    }

    /** @return string */
    public function getCode(): string
    {
        return $this->code;
    }

    /** @return string */
    public function getLabel(): string
    {
        return $this->label;
    }

    /** @return int */
    public function getIsActive(): int
    {
        return $this->isActive;
    }

    /** @return int */
    public function getSortOrder(): int
    {
        return $this->sortOrder;
    }

    /** @return \Storehand\Companion\Api\Data\Returns\ViewLabel[] */
    public function getViewLabels(): array
    {
        return $this->viewLabels;
    }

    /** @return int|null */
    public function getUses(): ?int
    {
        return $this->uses;
    }
}
