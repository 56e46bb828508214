<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Cms;

/**
 * The store views of a CMS page or block.
 */
class Placement
{
    public function __construct(
        private readonly int $id,
        private readonly string $identifier,
        private readonly array $storeIds,
    ) {
    }

    /** @return int */
    public function getId(): int
    {
        return $this->id;
    }

    /** @return string */
    public function getIdentifier(): string
    {
        return $this->identifier;
    }

    /**
     * Just 0 stands for all views, future ones included.
     *
     * @return int[]
     */
    public function getStoreIds(): array
    {
        return $this->storeIds;
    }
}
